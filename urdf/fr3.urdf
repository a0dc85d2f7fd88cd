<?xml version="1.0"?>
<!-- Franka Research 3 with its hand. The figures are Franka's, from frankarobotics/franka_description.
     Each collision mesh is a convex hull that was fitted around the real link. -->
<robot name="fr3">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <link name="fr3_link0">
    <inertial>
      <origin xyz="-0.0172 0.0004 0.0745"/>
      <mass value="2.3966"/>
      <inertia ixx="0.009" ixy="0" ixz="0.002" iyy="0.0115" iyz="0" izz="0.0085"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link0.stl"/></geometry></collision>
    <visual><origin xyz="-0.0285 -0.0005 0.0345" rpy="0 1.0041 0.0182"/><geometry><cylinder radius="0.107" length="0.0652"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.056 -0.001 0.017"/><geometry><sphere radius="0.107"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.001 0 0.052"/><geometry><sphere radius="0.107"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_joint1" type="revolute">
    <parent link="fr3_link0"/>
    <child link="fr3_link1"/>
    <origin xyz="0 0 0.333"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.7437" upper="2.7437" effort="87" velocity="2.62"/>
  </joint>
  <link name="fr3_link1">
    <inertial>
      <origin xyz="4.128e-07 -0.0181251 -0.0386036"/>
      <mass value="2.927465"/>
      <inertia ixx="0.0239273" ixy="1.33179e-05" ixz="-0.000114048" iyy="0.0224822" iyz="-0.00199503" izz="0.0063501"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link1.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.027 -0.07" rpy="0 2.7735 1.5708"/><geometry><cylinder radius="0.078" length="0.1501"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.054 0"/><geometry><sphere radius="0.078"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.14"/><geometry><sphere radius="0.078"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_joint2" type="revolute">
    <parent link="fr3_link1"/>
    <child link="fr3_link2"/>
    <origin xyz="0 0 0" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.7837" upper="1.7837" effort="87" velocity="2.62"/>
  </joint>
  <link name="fr3_link2">
    <inertial>
      <origin xyz="0.00318289 -0.0743222 0.00881461"/>
      <mass value="2.935537"/>
      <inertia ixx="0.0419389" ixy="0.000202573" ixz="0.00407778" iyy="0.0251451" iyz="-0.00422522" izz="0.0617021"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link2.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.07 0.027" rpy="0 1.9296 -1.5708"/><geometry><cylinder radius="0.077" length="0.1538"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.002 0.054"/><geometry><sphere radius="0.077"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.142 0"/><geometry><sphere radius="0.077"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_joint3" type="revolute">
    <parent link="fr3_link2"/>
    <child link="fr3_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9007" upper="2.9007" effort="87" velocity="2.62"/>
  </joint>
  <link name="fr3_link3">
    <inertial>
      <origin xyz="0.0407016 -0.00482006 -0.0289731"/>
      <mass value="2.244901"/>
      <inertia ixx="0.0241014" ixy="0.00240469" ixz="-0.00285627" iyy="0.0197405" iyz="-0.00210421" izz="0.0190445"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link3.stl"/></geometry></collision>
    <visual><origin xyz="0.0415 0.0215 -0.042" rpy="0 2.2835 -2.6828"/><geometry><cylinder radius="0.071" length="0.1224"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.083 0.042 -0.002"/><geometry><sphere radius="0.071"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.001 -0.082"/><geometry><sphere radius="0.071"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_joint4" type="revolute">
    <parent link="fr3_link3"/>
    <child link="fr3_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0421" upper="-0.1518" effort="87" velocity="2.62"/>
  </joint>
  <link name="fr3_link4">
    <inertial>
      <origin xyz="-0.0459101 0.0630493 -0.00851879"/>
      <mass value="2.615596"/>
      <inertia ixx="0.03453" ixy="0.0132255" ixz="0.0101514" iyy="0.0288816" iyz="-0.000976283" izz="0.0412547"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link4.stl"/></geometry></collision>
    <visual><origin xyz="-0.0405 0.0415 0.022" rpy="0 1.9106 2.3443"/><geometry><cylinder radius="0.071" length="0.126"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.001 -0.001 0.043"/><geometry><sphere radius="0.071"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.082 0.084 0.001"/><geometry><sphere radius="0.071"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_joint5" type="revolute">
    <parent link="fr3_link4"/>
    <child link="fr3_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8065" upper="2.8065" effort="12" velocity="5.26"/>
  </joint>
  <link name="fr3_link5">
    <inertial>
      <origin xyz="-0.00160396 0.0292536 -0.0972966"/>
      <mass value="2.327121"/>
      <inertia ixx="0.0516103" ixy="-0.00571517" ixz="-0.00356732" iyy="0.0478773" iyz="0.010674" izz="0.0164236"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link5.stl"/></geometry></collision>
    <visual><origin xyz="0 0.0785 -0.015" rpy="0 2.3731 1.5708"/><geometry><cylinder radius="0.068" length="0.0417"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.064 0"/><geometry><sphere radius="0.068"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.093 -0.03"/><geometry><sphere radius="0.068"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0345 -0.1855" rpy="0 2.5957 -1.5708"/><geometry><cylinder radius="0.06" length="0.1252"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.067 -0.132"/><geometry><sphere radius="0.06"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.002 -0.239"/><geometry><sphere radius="0.06"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_joint6" type="revolute">
    <parent link="fr3_link5"/>
    <child link="fr3_link6"/>
    <origin xyz="0 0 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="0.5445" upper="4.5169" effort="12" velocity="4.18"/>
  </joint>
  <link name="fr3_link6">
    <inertial>
      <origin xyz="0.0597131 -0.0410295 -0.0101693"/>
      <mass value="1.817038"/>
      <inertia ixx="0.00541233" ixy="0.00619346" ixz="0.00142193" iyy="0.0140583" iyz="-0.00131408" izz="0.0160808"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link6_a.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link6_b.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link6_c.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link6_d.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link6_e.stl"/></geometry></collision>
    <visual><origin xyz="0.0545 0.008 0.001" rpy="0 1.6628 0.0308"/><geometry><cylinder radius="0.076" length="0.0653"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.022 0.007 0.004"/><geometry><sphere radius="0.076"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.087 0.009 -0.002"/><geometry><sphere radius="0.076"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_joint7" type="revolute">
    <parent link="fr3_link6"/>
    <child link="fr3_link7"/>
    <origin xyz="0.088 0 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0159" upper="3.0159" effort="12" velocity="5.26"/>
  </joint>
  <link name="fr3_link7">
    <inertial>
      <origin xyz="0.00452258 0.00862619 -0.0161633"/>
      <mass value="0.6271433"/>
      <inertia ixx="0.000210924" ixy="-2.4333e-05" ixz="4.56448e-05" iyy="0.000177186" iyz="8.74407e-05" izz="5.99319e-05"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link7_a.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link7_b.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/fr3/link7_c.stl"/></geometry></collision>
    <visual><origin xyz="0.0135 0.0135 0.078" rpy="0 1.3566 0.7854"/><geometry><cylinder radius="0.05" length="0.0564"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.006 -0.006 0.072"/><geometry><sphere radius="0.05"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.033 0.033 0.084"/><geometry><sphere radius="0.05"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_joint8" type="fixed">
    <parent link="fr3_link7"/>
    <child link="fr3_link8"/>
    <origin xyz="0 0 0.107"/>
  </joint>
  <link name="fr3_link8">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>
    </inertial>
  </link>
  <joint name="fr3_hand_joint" type="fixed">
    <parent link="fr3_link8"/>
    <child link="fr3_hand"/>
    <origin xyz="0 0 0" rpy="0 0 -0.785398163397"/>
  </joint>
  <link name="fr3_hand">
    <inertial>
      <origin xyz="-3.76e-05 0.0119128 0.020726"/>
      <mass value="0.6544"/>
      <inertia ixx="0.00186" ixy="0" ixz="0" iyy="0.0003" iyz="-2e-05" izz="0.00174"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/hand.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.008 0.026" rpy="0 1.4974 1.5708"/><geometry><cylinder radius="0.05" length="0.1364"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.076 0.021"/><geometry><sphere radius="0.05"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.06 0.031"/><geometry><sphere radius="0.05"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_fingers_joint" type="fixed">
    <parent link="fr3_hand"/>
    <child link="fr3_fingers"/>
    <origin xyz="0 0 0.0584"/>
  </joint>
  <link name="fr3_fingers">
    <inertial>
      <origin xyz="0 0 0.022"/>
      <mass value="0.0582"/>
      <inertia ixx="3.06e-05" ixy="0" ixz="0" iyy="1.71e-05" iyz="0" izz="1.71e-05"/>
    </inertial>
  </link>
  <joint name="fr3_finger_joint1" type="prismatic">
    <parent link="fr3_fingers"/>
    <child link="fr3_leftfinger"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="0.2"/>
  </joint>
  <link name="fr3_leftfinger">
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/finger.stl"/></geometry></collision>
    <visual><origin xyz="0 0.009 0.027"/><geometry><box size="0.02 0.018 0.054"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_finger_joint2" type="prismatic">
    <parent link="fr3_fingers"/>
    <child link="fr3_rightfinger"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="0.2"/>
    <mimic joint="fr3_finger_joint1"/>
  </joint>
  <link name="fr3_rightfinger">
    <collision><origin rpy="0 0 3.14159265359"/><geometry><mesh filename="package://rrc_ros/urdf/meshes/panda/finger.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.009 0.027"/><geometry><box size="0.02 0.018 0.054"/></geometry><material name="white"/></visual>
  </link>
  <joint name="fr3_hand_tcp_joint" type="fixed">
    <parent link="fr3_hand"/>
    <child link="fr3_hand_tcp"/>
    <origin xyz="0 0 0.1034"/>
  </joint>
  <link name="fr3_hand_tcp">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>
    </inertial>
  </link>
</robot>
