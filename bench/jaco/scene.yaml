# The task of Bobu, Bajcsy, Fisac and Dragan (CoRL 2018): carry a cup past a person, in 20 s.
name: jaco
duration: 20
start: [1.8186, 2.6459, 3.2079, 1.7767, 3.9130, 3.7856, 5.4245]
goal: [3.6792, 1.7733, 3.3510, 2.0019, 3.8781, 4.2953, 5.6200]
table: {height: -0.1016}

objects:
  # Only a point is published, and the recorded arm passes over it: so it marks the table.
  person: {shape: sphere, position: [0, -0.4, -0.1], size: [0.1, 0.1, 0.1], role: person}

# Sized so that a typical weight bends the path about as far for each, by 0.4 rad.
# A person is expected to care about one of the three.
features:
  table: {type: height, unit: 0.2, prior: {zero: 0.67}}
  cup: {type: tilt, unit: 0.8, prior: {zero: 0.67}}
  person: {type: proximity, object: person, radius: 0.45, peak: 8, prior: {zero: 0.67}}

# The recorded studies had these features and no others.
new_features: false
