# Franka Emika Panda with its hand, under multipanda_ros2 (github.com/tenfoldpaper), since
# Franka's own franka_ros2 no longer runs a Panda.
name: panda
urdf: ../../urdf/panda.urdf
joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
locked: {panda_finger_joint1: 0.04}  # Open, unless the scene's `fingers` says otherwise.
tool: {link: panda_hand_tcp, up: [0, 0, -1]}
gripper:
  action: panda_gripper/gripper_action
  joint: panda_finger_joint1
  open: 0.0395  # The driver refuses more than the width that it has measured, which may be under 8 cm.
  closed: 0
home: [0, -0.3, 0, -2.0, 0, 1.7, 0.785]

driver:
  joint_states: franka/joint_states  # Plain `joint_states` is a 30 Hz copy with new stamps.
  rate: 1000
  controller: panda_arm_controller
effort: {kind: torque, sign: 1}
stops:
  - topic: franka_robot_state_broadcaster/robot_state
    type: franka_msgs/msg/FrankaState
    field: robot_mode
    person: [5]     # user stopped
    collision: [4]  # reflex
    fault: [6]      # automatic error recovery

# The controller's P and D gains: load it with config/controllers/panda.yaml.
compliance:
  yields: true
  stiffness: [80, 80, 80, 80, 30, 20, 10]
  damping: [30, 30, 30, 30, 10, 10, 5]
