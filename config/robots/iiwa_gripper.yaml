# The arm of iiwa.yaml with a plain parallel gripper, as an example of a stiff arm that picks things.
name: iiwa_gripper
urdf: ../../urdf/with_gripper.urdf.xacro
xacro_args: {arm: iiwa.urdf, flange: lbr_link_ee}
joints: [lbr_A1, lbr_A2, lbr_A3, lbr_A4, lbr_A5, lbr_A6, lbr_A7]
locked: {left_finger_joint: 0.045}
tool: {link: gripper_tcp, up: [0, 0, -1]}
gripper: {joint: left_finger_joint, open: 0.045, closed: 0}
home: [0, 0.35, 0, -1.5, 0, 1.29, 0]

driver:
  joint_states: lbr/joint_states
  rate: 100
  controller: lbr/joint_trajectory_controller
  command_lag: 0.04  # The driver's `joint_position_tau`.
  robot_description: lbr/robot_description
effort:
  kind: torque
  sign: -1  # FRI reports the reaction.
  lag: 0.1  # The driver's `measured_torque_tau`. Its 10 Hz cutoff of 2024 is 0.016.
stops:
  # Which button gives which stop depends on the cabinet's safety configuration: check yours.
  - topic: lbr/lbr_state  # Before the driver's version 2.4.0: lbr/state.
    type: lbr_fri_idl/msg/LBRState
    field: safety_state
    person: [2]    # stop 1, on the path
    fault: [1, 3]  # stop 0 or 1; stop 2

compliance:
  yields: false
  stiffness: [80, 80, 80, 80, 30, 20, 10]
  damping: [70, 70, 70, 70, 20, 14, 7]

# KUKA's joints are elastic, and swing after a jerk. The figure is from recordings of a Med 7.
detection: {ringing: 2}
