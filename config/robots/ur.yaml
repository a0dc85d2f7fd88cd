# Universal Robots UR5e without a tool, under ur_robot_driver. It feels pushes on the tool only.
name: ur
urdf: ../../urdf/ur.urdf
joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
tool: {link: tool0, up: [0, 0, -1]}
home: [0, -1.57, 1.57, -1.57, -1.57, 0]

driver:
  joint_states: joint_states
  rate: 500
  # The scaled controller would fall behind rrc's commands, so rrc follows the scaling itself.
  controller: joint_trajectory_controller
  speed_scaling: speed_scaling_state_broadcaster/speed_scaling
effort:  # The joint states' efforts are motor currents.
  kind: wrench
  topic: force_torque_sensor_broadcaster/wrench
  type: geometry_msgs/msg/WrenchStamped
  field: wrench
  frame: tool0  # The pendant's tool centre point; name its link if you have moved it.
stops:
  - topic: io_and_status_controller/safety_mode
    type: ur_dashboard_msgs/msg/SafetyMode
    field: mode
    latched: true
    person: [7, 6, 13]               # emergency stops; the enabling switch
    collision: [3]                   # protective stop
    fault: [4, 5, 8, 9, 10, 11, 12]  # recovery, safeguards, violations and faults

compliance:
  yields: false
  stiffness: [80, 80, 80, 30, 20, 10]
  damping: [70, 70, 70, 20, 14, 7]
