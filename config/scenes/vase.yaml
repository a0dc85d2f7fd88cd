# Carry a cup low across a desk on which a vase stands. Metres and radians, in the base frame.
name: vase
duration: 10
start: {hand: [0.34, -0.45, 0.22]}
goal: {hand: [0.34, 0.45, 0.22]}
table: {height: 0}

objects:
  vase: {shape: cylinder, position: [0.55, 0.0, 0.15], size: [0.09, 0.09, 0.3], role: movable}
  person: {shape: cylinder, position: [1.1, 0.0, 0.2], size: [0.36, 0.36, 1.3], role: person}

# The person has reached from one side of the vase to the other, and back.
past:
  hand: [[0.6, -0.35, 0.1], [0.55, 0.35, 0.1], [0.5, -0.3, 0.1]]

features:
  table: {type: height, prior: {sign: any}}
  cup: {type: tilt}
  # Most things on a desk do not matter, so the arm is told next to nothing about this one.
  vase: {type: knock, object: vase, prior: {zero: 0.95}}
