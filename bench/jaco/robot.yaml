# The Kinova Jaco2 of Bobu, Bajcsy, Fisac and Dragan (CoRL 2018), whose recordings hold its URDF.
name: jaco
urdf: ../../../shared/data/jaco_pushes/j2s7s300.urdf
joints: [j2s7s300_joint_1, j2s7s300_joint_2, j2s7s300_joint_3, j2s7s300_joint_4, j2s7s300_joint_5, j2s7s300_joint_6, j2s7s300_joint_7]
tool: {link: j2s7s300_link_7, up: [1, 0, 0], mass: 1.031}
home: [1.819, 2.646, 3.208, 1.777, 3.913, 3.786, 5.424]

driver: {joint_states: j2s7s300_driver/out/joint_state, rate: 10}
effort: {kind: torque, sign: 1}

# The arm strays from its logged plan untouched, so a correction is read from torque.
# The stiffnesses are torque over deflection in the recorded pushes, rounded.
compliance: {yields: false, stiffness: [30, 30, 15, 15, 5, 15, 5]}

# The URDF's masses are far too low. The tool's mass and the figures below were fitted, from none,
# to the untouched motion before the study trials: rrc calibrate study/*_[12].csv --until 0
calibration:
  offset: [1.408, 1.898, 0.171, 1.092, -0.117, -0.028, -0.049]
  coulomb: [0.681, 0.305, 0.138, 0.231, 0.036, 0.021, 0.04]
  viscous: [-0.087, -0.426, 0.11, -0.537, -0.252, 0.029, -0.029]
  masses:
  - [0.3774, 0.0, 0.0, 0.0]
  - [0.4916, -0.102, -0.0456, 0.0003]
  - [0.961, 0.017, -0.0085, -0.0002]
  - [0.4434, 0.0196, 0.0145, -0.0029]
  - [0.2033, -0.0195, -0.0103, 0.0017]
  - [0.1747, 0.0085, 0.0022, -0.0084]
  - [-0.5522, 0.0077, -0.0043, 0.0679]
detection:
  threshold: [0.35, 0.35, 0.35, 0.35, 0.35, 0.35, 0.35]
  moving: [1.606, 1.041, 0.688, 0.612, 0.306, 0.362, 0.365]
  per_speed: [3.212, 2.081, 1.377, 1.224, 0.613, 0.724, 0.73]
  # Not fitted. At 10 Hz a pause is one sample, and a quick shove looks like a hit.
  release: 0.15
  hit: 60
