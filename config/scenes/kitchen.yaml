# Fetch a mug, carry it past the stove to a tray, and bring it back, while a cook walks about.
# Metres and radians, in the base frame. It needs an arm with a gripper.
name: kitchen
start: {hand: [0.4, -0.36, 0.32], yaw: 0}
goal: {hand: [0, 0, 0.27], frame: tray, yaw: 0}  # The move that `rrc plan` and the regret are about.

objects:
  mug: {shape: cylinder, position: [0.4, -0.42, 0.06], size: [0.05, 0.05, 0.1], mass: 0.4}
  mat: {shape: box, position: [0.4, -0.42, 0.005], size: [0.16, 0.16, 0.01]}
  tray: {shape: box, position: [0.4, 0.42, 0.01], size: [0.24, 0.2, 0.02]}
  stove: {shape: box, position: [0.62, 0.0, 0.02], size: [0.24, 0.3, 0.04]}
  cook:
    shape: cylinder
    position: [1.2, -0.2, 0.2]
    size: [0.36, 0.36, 1.3]
    role: person
    track:
      topic: cook/pose
      floor: true
      # x, y, and how long they stay: at the stove, at the tray, at the fridge, and back.
      route: [[1.2, -0.1, 14], [1.2, 0.3, 12], [0.85, 0.75, 2], [1.9, 1.2, 2], [1.9, -0.6]]

steps:
  - move: {hand: [0, 0, 0.15], frame: mug, yaw: 0}
  - approach: {hand: [0, 0, 0.025], frame: mug, yaw: 0}
  - grip: mug
  - approach: {by: [0, 0, 0.18]}
  - move: {hand: [0, 0, 0.27], frame: tray, yaw: 0}
  - approach: {hand: [0, 0, 0.087], frame: tray, yaw: 0}
  - release: mug
  - wait: 1
  - grip: mug
  - approach: {by: [0, 0, 0.18]}
  - move: {hand: [0, 0, 0.26], frame: mat, yaw: 0}
  - approach: {hand: [0, 0, 0.082], frame: mat, yaw: 0}
  - release: mug
  - approach: {by: [0, 0, 0.18]}

features:
  counter: {type: height, prior: {sign: any}}
  cup: {type: tilt}
  stove: {type: proximity, object: stove, radius: 0.2}
  cook: {type: proximity, object: cook, radius: 0.45}
  slow: {type: speed_near, object: cook}
