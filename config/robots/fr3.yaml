# Franka Research 3 with its hand, under franka_ros2 and an effort trajectory controller.
name: fr3
urdf: ../../urdf/fr3.urdf
joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
locked: {fr3_finger_joint1: 0.04}  # Open, unless the scene's `fingers` says otherwise.
tool: {link: fr3_hand_tcp, up: [0, 0, -1]}
gripper:
  action: franka_gripper/gripper_action
  joint: fr3_finger_joint1
  open: 0.0395  # The driver refuses more than the width that it has measured, which may be under 8 cm.
  closed: 0
home: [0, -0.3, 0, -2.0, 0, 1.7, 0.785]

driver:
  joint_states: franka/joint_states  # Plain `joint_states` is a 30 Hz copy with new stamps.
  rate: 1000
  controller: fr3_arm_controller
effort: {kind: torque, sign: 1}
stops:
  - topic: franka_robot_state_broadcaster/robot_state
    type: franka_msgs/msg/FrankaRobotState
    field: robot_mode
    person: [5]     # user stopped
    collision: [4]  # reflex
    fault: [6]      # automatic error recovery

# The controller's P and D gains: load it with config/controllers/fr3.yaml.
compliance:
  yields: true
  stiffness: [80, 80, 80, 80, 30, 20, 10]
  damping: [30, 30, 30, 30, 10, 10, 5]
