# The Kinova Jaco2 of Bobu, Bajcsy, Fisac and Dragan (CoRL 2018), whose recordings hold its URDF.
name: jaco
urdf: ../../../shared/data/jaco_pushes/j2s7s300.urdf
joints: [j2s7s300_joint_1, j2s7s300_joint_2, j2s7s300_joint_3, j2s7s300_joint_4, j2s7s300_joint_5, j2s7s300_joint_6, j2s7s300_joint_7]
tool: {link: j2s7s300_link_7, up: [1, 0, 0]}
home: [1.819, 2.646, 3.208, 1.777, 3.913, 3.786, 5.424]

driver: {joint_states: j2s7s300_driver/out/joint_state, rate: 10}
effort: {kind: torque, sign: 1}

# The arm strays from its logged plan untouched, so a correction is read from torque.
compliance: {yields: false, stiffness: 30}
detection: {silence: 0.6}
