<?xml version="1.0"?>
<!-- Franka Emika Panda with its hand. Kinematics and limits are Franka's. Inertias are those identified by
     Gaz, Cognetti, Oliva, Robuffo Giordano and De Luca (2019), as example-robot-data gives them.
     Each collision mesh is a convex hull that was fitted around the real link. -->
<robot name="panda">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <link name="panda_link0">
    <inertial>
      <origin xyz="-0.041018 -0.00014 0.049974"/>
      <mass value="0.629769"/>
      <inertia ixx="0.00315" ixy="8.2904e-07" ixz="0.00015" iyy="0.00388" iyz="8.2299e-06" izz="0.004285"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/link0.stl"/></geometry></collision>
    <visual><origin xyz="-0.0285 0 0.033" rpy="0 2.1341 3.1416"/><geometry><cylinder radius="0.106" length="0.0674"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.051"/><geometry><sphere radius="0.106"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.057 0 0.015"/><geometry><sphere radius="0.106"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_joint1" type="revolute">
    <parent link="panda_link0"/>
    <child link="panda_link1"/>
    <origin xyz="0 0 0.333"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="87" velocity="2.175"/>
  </joint>
  <link name="panda_link1">
    <inertial>
      <origin xyz="0.003875 0.002081 -0.04762"/>
      <mass value="4.970684"/>
      <inertia ixx="0.70337" ixy="-0.000139" ixz="0.006772" iyy="0.70661" iyz="0.019169" izz="0.009117"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/link1.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.0265 -0.0695" rpy="0 2.782 1.5708"/><geometry><cylinder radius="0.077" length="0.1506"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.053 0.001"/><geometry><sphere radius="0.077"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.14"/><geometry><sphere radius="0.077"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_joint2" type="revolute">
    <parent link="panda_link1"/>
    <child link="panda_link2"/>
    <origin xyz="0 0 0" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.7628" upper="1.7628" effort="87" velocity="2.175"/>
  </joint>
  <link name="panda_link2">
    <inertial>
      <origin xyz="-0.003141 -0.02872 0.003495"/>
      <mass value="0.646926"/>
      <inertia ixx="0.007962" ixy="-0.003925" ixz="0.010254" iyy="0.02811" iyz="0.000704" izz="0.025995"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/link2.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.0705 0.027" rpy="0 1.2097 1.5708"/><geometry><cylinder radius="0.077" length="0.1529"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.142 0"/><geometry><sphere radius="0.077"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.001 0.054"/><geometry><sphere radius="0.077"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_joint3" type="revolute">
    <parent link="panda_link2"/>
    <child link="panda_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="87" velocity="2.175"/>
  </joint>
  <link name="panda_link3">
    <inertial>
      <origin xyz="0.027518 0.039252 -0.066502"/>
      <mass value="3.228604"/>
      <inertia ixx="0.037242" ixy="-0.004761" ixz="-0.011396" iyy="0.036155" iyz="-0.012805" izz="0.01083"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/link3.stl"/></geometry></collision>
    <visual><origin xyz="0.0415 0.0215 -0.04" rpy="0 2.2787 -2.6636"/><geometry><cylinder radius="0.071" length="0.123"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.083 0.043 0"/><geometry><sphere radius="0.071"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.08"/><geometry><sphere radius="0.071"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_joint4" type="revolute">
    <parent link="panda_link3"/>
    <child link="panda_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0718" upper="-0.0698" effort="87" velocity="2.175"/>
  </joint>
  <link name="panda_link4">
    <inertial>
      <origin xyz="-0.05317 0.104419 0.027454"/>
      <mass value="3.587895"/>
      <inertia ixx="0.025853" ixy="0.007796" ixz="-0.001332" iyy="0.019552" iyz="0.008641" izz="0.028323"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/link4.stl"/></geometry></collision>
    <visual><origin xyz="-0.041 0.0415 0.021" rpy="0 1.9163 2.3501"/><geometry><cylinder radius="0.071" length="0.124"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.042"/><geometry><sphere radius="0.071"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.082 0.083 0"/><geometry><sphere radius="0.071"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_joint5" type="revolute">
    <parent link="panda_link4"/>
    <child link="panda_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="12" velocity="2.61"/>
  </joint>
  <link name="panda_link5">
    <inertial>
      <origin xyz="-0.011953 0.041065 -0.038437"/>
      <mass value="1.225946"/>
      <inertia ixx="0.035549" ixy="-0.002117" ixz="-0.004037" iyy="0.029474" iyz="0.000229" izz="0.008627"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/link5.stl"/></geometry></collision>
    <visual><origin xyz="0 0.0225 -0.1185" rpy="0 0.187 1.5708"/><geometry><cylinder radius="0.057" length="0.2636"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.002 -0.248"/><geometry><sphere radius="0.057"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.047 0.011"/><geometry><sphere radius="0.057"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.054 -0.127" rpy="0 0.3338 1.5708"/><geometry><cylinder radius="0.056" length="0.2625"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.011 -0.251"/><geometry><sphere radius="0.056"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.097 -0.003"/><geometry><sphere radius="0.056"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_joint6" type="revolute">
    <parent link="panda_link5"/>
    <child link="panda_link6"/>
    <origin xyz="0 0 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.0175" upper="3.7525" effort="12" velocity="2.61"/>
  </joint>
  <link name="panda_link6">
    <inertial>
      <origin xyz="0.060149 -0.014117 -0.010517"/>
      <mass value="1.666555"/>
      <inertia ixx="0.001964" ixy="0.000109" ixz="-0.001158" iyy="0.004354" iyz="0.000341" izz="0.005433"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/link6.stl"/></geometry></collision>
    <visual><origin xyz="0.055 0.008 0.003" rpy="0 1.6642 0.0312"/><geometry><cylinder radius="0.076" length="0.0643"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.023 0.007 0.006"/><geometry><sphere radius="0.076"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.087 0.009 0"/><geometry><sphere radius="0.076"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_joint7" type="revolute">
    <parent link="panda_link6"/>
    <child link="panda_link7"/>
    <origin xyz="0.088 0 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="12" velocity="2.61"/>
  </joint>
  <link name="panda_link7">
    <inertial>
      <origin xyz="0.010517 -0.004252 0.061597"/>
      <mass value="0.735522"/>
      <inertia ixx="0.012516" ixy="-0.000428" ixz="-0.001196" iyy="0.010027" iyz="-0.000741" izz="0.004815"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/link7.stl"/></geometry></collision>
    <visual><origin xyz="0.014 0.014 0.077" rpy="0 1.423 0.7854"/><geometry><cylinder radius="0.05" length="0.0543"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.005 -0.005 0.073"/><geometry><sphere radius="0.05"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.033 0.033 0.081"/><geometry><sphere radius="0.05"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_joint8" type="fixed">
    <parent link="panda_link7"/>
    <child link="panda_link8"/>
    <origin xyz="0 0 0.107"/>
  </joint>
  <link name="panda_link8">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>
    </inertial>
  </link>
  <joint name="panda_hand_joint" type="fixed">
    <parent link="panda_link8"/>
    <child link="panda_hand"/>
    <origin xyz="0 0 0" rpy="0 0 -0.785398163397"/>
  </joint>
  <link name="panda_hand">
    <inertial>
      <origin xyz="-0.01 0 0.03"/>
      <mass value="0.73"/>
      <inertia ixx="0.001" ixy="0" ixz="0" iyy="0.0025" iyz="0" izz="0.0017"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/hand.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.008 0.026" rpy="0 1.4974 1.5708"/><geometry><cylinder radius="0.05" length="0.1364"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.076 0.021"/><geometry><sphere radius="0.05"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.06 0.031"/><geometry><sphere radius="0.05"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_fingers_joint" type="fixed">
    <parent link="panda_hand"/>
    <child link="panda_fingers"/>
    <origin xyz="0 0 0.0584"/>
  </joint>
  <link name="panda_fingers">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.03"/>
      <inertia ixx="4.75e-06" ixy="0" ixz="0" iyy="4.75e-06" iyz="0" izz="1.5e-06"/>
    </inertial>
  </link>
  <joint name="panda_finger_joint1" type="prismatic">
    <parent link="panda_fingers"/>
    <child link="panda_leftfinger"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="0.2"/>
  </joint>
  <link name="panda_leftfinger">
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/finger.stl"/></geometry></collision>
    <visual><origin xyz="0 0.009 0.027"/><geometry><box size="0.02 0.018 0.054"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_finger_joint2" type="prismatic">
    <parent link="panda_fingers"/>
    <child link="panda_rightfinger"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="0.2"/>
    <mimic joint="panda_finger_joint1"/>
  </joint>
  <link name="panda_rightfinger">
    <collision><origin rpy="0 0 3.14159265359"/><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/finger.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.009 0.027"/><geometry><box size="0.02 0.018 0.054"/></geometry><material name="white"/></visual>
  </link>
  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/>
    <child link="panda_hand_tcp"/>
    <origin xyz="0 0 0.1034"/>
  </joint>
  <link name="panda_hand_tcp">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>
    </inertial>
  </link>
</robot>
