# For ros2_kortex. On Humble and Jazzy the driver's own settings will do as well.
/**/joint_trajectory_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    joints:
      - joint_1
      - joint_2
      - joint_3
      - joint_4
      - joint_5
      - joint_6
      - joint_7
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    allow_trajectory_replacement: false  # Rolling would take rrc's past stamps for the present.
