# For multipanda_ros2. Its MoveIt configuration has a controller of this name with five to eight
# times the stiffness, which rrc refuses.
/**/panda_arm_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    joints:
      - panda_joint1
      - panda_joint2
      - panda_joint3
      - panda_joint4
      - panda_joint5
      - panda_joint6
      - panda_joint7
    command_interfaces: [effort]
    state_interfaces: [position, velocity]
    allow_trajectory_replacement: false  # Rolling would take rrc's past stamps for the present.
    gains:  # The profile's `compliance`. The arm adds gravity itself.
      panda_joint1: {p: 80.0, d: 30.0, i: 0.0, ff_velocity_scale: 0.0}
      panda_joint2: {p: 80.0, d: 30.0, i: 0.0, ff_velocity_scale: 0.0}
      panda_joint3: {p: 80.0, d: 30.0, i: 0.0, ff_velocity_scale: 0.0}
      panda_joint4: {p: 80.0, d: 30.0, i: 0.0, ff_velocity_scale: 0.0}
      panda_joint5: {p: 30.0, d: 10.0, i: 0.0, ff_velocity_scale: 0.0}
      panda_joint6: {p: 20.0, d: 10.0, i: 0.0, ff_velocity_scale: 0.0}
      panda_joint7: {p: 10.0, d: 5.0, i: 0.0, ff_velocity_scale: 0.0}
