name: panda
urdf: ../../urdf/panda.urdf
joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
tool: {link: panda_hand_tcp, up: [0, 0, -1]}
home: [0, -0.3, 0, -2.0, 0, 1.7, 0.785]
