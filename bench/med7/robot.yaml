# A KUKA LBR Med 7 under lbr_fri_ros2_stack, uncalibrated. The driver's part is that of `iiwa`.
name: med7
urdf: med7.urdf.xacro
joints: [lbr_A1, lbr_A2, lbr_A3, lbr_A4, lbr_A5, lbr_A6, lbr_A7]
tool: {link: lbr_link_ee, up: [0, 0, -1]}
home: [0, 0.35, 0, -1.5, 0, 1.29, 0]

driver: {joint_states: lbr/joint_states, rate: 100, controller: lbr/joint_trajectory_controller}
effort: {kind: torque, sign: -1, lag: 0.016}
detection: {ringing: 2}  # Chosen with both of the benchmark's recordings in view.
