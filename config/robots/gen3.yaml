# Kinova Gen3 with seven joints and no gripper, under ros2_kortex. Calibrate it with its tool.
name: gen3
urdf: ../../urdf/gen3.urdf
joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6, joint_7]
tool: {link: end_effector_link, up: [0, 0, -1]}
home: [0, 0.26, 3.14, -1.5, 0, -1.38, 1.57]  # The elbow is bent as in Kinova's Home and Retract.
# The hand points down. To hold the cup from the side, as at Kinova's Home, copy this file and set:
#   tool: {link: end_effector_link, up: [0, 1, 0]}
#   home: [0, 0.26, 3.14, -2.27, 0, 0.96, 1.57]
# From Home, the first `start` then turns no joint by over 0.8 rad.

driver: {joint_states: joint_states, rate: 1000, controller: joint_trajectory_controller}
effort: {kind: torque, sign: -1}  # The actuators report their reaction.
stops:
  # One flag stands for every fault and stop, so it never proves that a person pressed anything.
  - topic: fault_controller/internal_fault
    type: example_interfaces/msg/Bool
    field: data
    fault: [true]
    optional: true  # The driver starts it only with `use_internal_bus_gripper_comm`.

compliance:
  yields: false
  stiffness: [80, 80, 80, 80, 30, 20, 10]
  damping: [70, 70, 70, 70, 20, 14, 7]

# Its gears ripple and its links ring far more than a Franka's.
detection:
  moving: [1.5, 2, 1.2, 1.5, 0.8, 0.8, 0.8]
  per_speed: [3, 5, 2, 3, 1, 1, 1]
