# For lbr_fri_ros2_stack. On Humble and Jazzy the driver's own settings will do as well.
/**/joint_trajectory_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    joints:
      - lbr_A1
      - lbr_A2
      - lbr_A3
      - lbr_A4
      - lbr_A5
      - lbr_A6
      - lbr_A7
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    allow_trajectory_replacement: false  # Rolling would take rrc's past stamps for the present.
