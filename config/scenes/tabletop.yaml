# Carry a cup across a desk, past a laptop and a person. Metres and radians, in the base frame.
name: tabletop
duration: 10
start: {hand: [0.34, -0.45, 0.36], tilt: [-0.6, 0]}
goal: {hand: [0.34, 0.45, 0.36], tilt: [-0.5, 0]}
table: {height: 0}

objects:
  laptop: {shape: box, position: [0.66, 0.0, 0.015], size: [0.22, 0.32, 0.03]}
  person: {shape: cylinder, position: [1.0, 0.5, 0.2], size: [0.36, 0.36, 1.3], role: person}

features:
  table: {type: height, prior: {sign: any}}
  cup: {type: tilt}
  laptop: {type: proximity, object: laptop, radius: 0.16}
  person: {type: proximity, object: person, radius: 0.45}
