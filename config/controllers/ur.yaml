# For ur_robot_driver. Up to Jazzy, `initial_joint_controller:=joint_trajectory_controller`
# will do as well. After it, the driver's own settings scale time, which rrc refuses.
/**/joint_trajectory_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    joints:
      - shoulder_pan_joint
      - shoulder_lift_joint
      - elbow_joint
      - wrist_1_joint
      - wrist_2_joint
      - wrist_3_joint
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    allow_trajectory_replacement: false  # Rolling would take rrc's past stamps for the present.
    speed_scaling: {state_interface: ""}
    constraints:
      shoulder_pan_joint: {trajectory: 0.2}
      shoulder_lift_joint: {trajectory: 0.2}
      elbow_joint: {trajectory: 0.2}
      wrist_1_joint: {trajectory: 0.2}
      wrist_2_joint: {trajectory: 0.2}
      wrist_3_joint: {trajectory: 0.2}
