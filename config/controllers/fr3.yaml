# For franka_ros2. Its MoveIt configuration has a controller of this name with five to eight
# times the stiffness, which rrc refuses.
/**/fr3_arm_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    joints:
      - fr3_joint1
      - fr3_joint2
      - fr3_joint3
      - fr3_joint4
      - fr3_joint5
      - fr3_joint6
      - fr3_joint7
    command_interfaces: [effort]
    state_interfaces: [position, velocity]
    allow_trajectory_replacement: false  # Rolling would take rrc's past stamps for the present.
    gains:  # The profile's `compliance`. The arm adds gravity itself.
      fr3_joint1: {p: 80.0, d: 30.0, i: 0.0, ff_velocity_scale: 0.0}
      fr3_joint2: {p: 80.0, d: 30.0, i: 0.0, ff_velocity_scale: 0.0}
      fr3_joint3: {p: 80.0, d: 30.0, i: 0.0, ff_velocity_scale: 0.0}
      fr3_joint4: {p: 80.0, d: 30.0, i: 0.0, ff_velocity_scale: 0.0}
      fr3_joint5: {p: 30.0, d: 10.0, i: 0.0, ff_velocity_scale: 0.0}
      fr3_joint6: {p: 20.0, d: 10.0, i: 0.0, ff_velocity_scale: 0.0}
      fr3_joint7: {p: 10.0, d: 5.0, i: 0.0, ff_velocity_scale: 0.0}
