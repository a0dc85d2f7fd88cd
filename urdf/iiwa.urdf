<?xml version="1.0"?>
<!-- KUKA LBR iiwa 14 R820 without a tool. Rated torques are KUKA's; the other figures are from
     lbr-stack/lbr_fri_ros2_stack. Its inertias have not been checked against a real arm.
     Each collision mesh is a convex hull that was fitted around the real link.
     A cylinder with a sphere at each end counts as a capsule, which encloses the real link too. -->
<robot name="iiwa">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <link name="lbr_link_0">
    <inertial>
      <origin xyz="-0.012822 0 0.071507"/>
      <mass value="7.050378"/>
      <inertia ixx="0.031226" ixy="0" ixz="0.000871" iyy="0.039697" iyz="0" izz="0.043102"/>
    </inertial>
    <collision><origin xyz="-0.0185 0 0.061" rpy="0 1.2572 3.1416"/><geometry><cylinder radius="0.134" length="0.0389"/></geometry></collision>
    <visual><origin xyz="-0.0185 0 0.061" rpy="0 1.2572 3.1416"/><geometry><cylinder radius="0.134" length="0.0389"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.055"/><geometry><sphere radius="0.134"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.037 0 0.067"/><geometry><sphere radius="0.134"/></geometry><material name="white"/></visual>
  </link>
  <joint name="lbr_A1" type="revolute">
    <parent link="lbr_link_0"/>
    <child link="lbr_link_1"/>
    <origin xyz="0 0 0.1475"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="320" velocity="1.4835"/>
  </joint>
  <link name="lbr_link_1">
    <inertial>
      <origin xyz="0 -0.033795 0.132404"/>
      <mass value="5.289529"/>
      <inertia ixx="0.042462" ixy="0" ixz="0" iyy="0.042838" iyz="0.006341" izz="0.01587"/>
    </inertial>
    <collision><origin xyz="0 -0.0155 0.1265" rpy="0 0.1753 -1.5708"/><geometry><cylinder radius="0.092" length="0.1777"/></geometry></collision>
    <visual><origin xyz="0 -0.0155 0.1265" rpy="0 0.1753 -1.5708"/><geometry><cylinder radius="0.092" length="0.1777"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.039"/><geometry><sphere radius="0.092"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.031 0.214"/><geometry><sphere radius="0.092"/></geometry><material name="white"/></visual>
  </link>
  <joint name="lbr_A2" type="revolute">
    <parent link="lbr_link_1"/>
    <child link="lbr_link_2"/>
    <origin xyz="0 -0.01 0.2125"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.0944" upper="2.0944" effort="320" velocity="1.4835"/>
  </joint>
  <link name="lbr_link_2">
    <inertial>
      <origin xyz="0.000136 0.047548 0.076322"/>
      <mass value="5.688888"/>
      <inertia ixx="0.055182" ixy="-3.3e-05" ixz="5.6e-05" iyy="0.053983" iyz="0.010034" izz="0.016523"/>
    </inertial>
    <collision><origin xyz="-0.0005 0.0305 0.0685" rpy="0 0.2756 -1.5464"/><geometry><cylinder radius="0.096" length="0.1507"/></geometry></collision>
    <visual><origin xyz="-0.0005 0.0305 0.0685" rpy="0 0.2756 -1.5464"/><geometry><cylinder radius="0.096" length="0.1507"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.001 0.051 -0.004"/><geometry><sphere radius="0.096"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.01 0.141"/><geometry><sphere radius="0.096"/></geometry><material name="white"/></visual>
  </link>
  <joint name="lbr_A3" type="revolute">
    <parent link="lbr_link_2"/>
    <child link="lbr_link_3"/>
    <origin xyz="0 0.01 0.228"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="176" velocity="1.7453"/>
  </joint>
  <link name="lbr_link_3">
    <inertial>
      <origin xyz="0 0.034913 0.123108"/>
      <mass value="3.461245"/>
      <inertia ixx="0.02172" ixy="0" ixz="0" iyy="0.02073" iyz="-0.003845" izz="0.007701"/>
    </inertial>
    <collision><origin xyz="0 0.02 0.1045" rpy="0 2.9193 -1.5708"/><geometry><cylinder radius="0.08" length="0.1815"/></geometry></collision>
    <visual><origin xyz="0 0.02 0.1045" rpy="0 2.9193 -1.5708"/><geometry><cylinder radius="0.08" length="0.1815"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.04 0.193"/><geometry><sphere radius="0.08"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.016"/><geometry><sphere radius="0.08"/></geometry><material name="white"/></visual>
  </link>
  <joint name="lbr_A4" type="revolute">
    <parent link="lbr_link_3"/>
    <child link="lbr_link_4"/>
    <origin xyz="0 0.0105 0.192"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.0944" upper="2.0944" effort="176" velocity="1.309"/>
  </joint>
  <link name="lbr_link_4">
    <inertial>
      <origin xyz="0 -0.039793 0.086944"/>
      <mass value="4.122995"/>
      <inertia ixx="0.03241" ixy="0" ixz="0" iyy="0.030758" iyz="-0.006022" izz="0.009883"/>
    </inertial>
    <collision><origin xyz="0 -0.0315 0.071" rpy="0 2.8678 -1.5708"/><geometry><cylinder radius="0.08" length="0.1516"/></geometry></collision>
    <visual><origin xyz="0 -0.0315 0.071" rpy="0 2.8678 -1.5708"/><geometry><cylinder radius="0.08" length="0.1516"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.011 0.144"/><geometry><sphere radius="0.08"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.052 -0.002"/><geometry><sphere radius="0.08"/></geometry><material name="white"/></visual>
  </link>
  <joint name="lbr_A5" type="revolute">
    <parent link="lbr_link_4"/>
    <child link="lbr_link_5"/>
    <origin xyz="0 -0.0105 0.2075"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="110" velocity="2.2689"/>
  </joint>
  <link name="lbr_link_5">
    <inertial>
      <origin xyz="0 -0.029824 0.076267"/>
      <mass value="1.563756"/>
      <inertia ixx="0.008677" ixy="0" ixz="0" iyy="0.007297" iyz="0.002869" izz="0.003935"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_5_a.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_5_b.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_5_c.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.0235 0.088" rpy="0 0.2582 -1.5708"/><geometry><cylinder radius="0.072" length="0.1841"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.001"/><geometry><sphere radius="0.072"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.047 0.177"/><geometry><sphere radius="0.072"/></geometry><material name="white"/></visual>
  </link>
  <joint name="lbr_A6" type="revolute">
    <parent link="lbr_link_5"/>
    <child link="lbr_link_6"/>
    <origin xyz="0 -0.0707 0.1925"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.0944" upper="2.0944" effort="40" velocity="2.3562"/>
  </joint>
  <link name="lbr_link_6">
    <inertial>
      <origin xyz="0 0.07102 0.00495"/>
      <mass value="2.457878"/>
      <inertia ixx="0.007227" ixy="0" ixz="0" iyy="0.006958" iyz="0.000318" izz="0.004734"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_a.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_b.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_c.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_d.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_e.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_f.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_g.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_h.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_i.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_j.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_6_k.stl"/></geometry></collision>
    <visual><origin xyz="0 0.0705 0.0025" rpy="0 0.027 1.5708"/><geometry><cylinder radius="0.08" length="0.037"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.07 -0.016"/><geometry><sphere radius="0.08"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.071 0.021"/><geometry><sphere radius="0.08"/></geometry><material name="white"/></visual>
  </link>
  <joint name="lbr_A7" type="revolute">
    <parent link="lbr_link_6"/>
    <child link="lbr_link_7"/>
    <origin xyz="0 0.0707 0.091"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0543" upper="3.0543" effort="40" velocity="2.3562"/>
  </joint>
  <link name="lbr_link_7">
    <inertial>
      <origin xyz="3e-06 -2e-06 0.013782"/>
      <mass value="0.265331"/>
      <inertia ixx="0.000175" ixy="0" ixz="0" iyy="0.000175" iyz="0" izz="0.000306"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_7_a.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_7_b.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_7_c.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_7_d.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/iiwa/link_7_e.stl"/></geometry></collision>
    <visual><origin xyz="0 0 -0.004"/><geometry><sphere radius="0.055"/></geometry><material name="white"/></visual>
  </link>
  <joint name="lbr_joint_ee" type="fixed">
    <parent link="lbr_link_7"/>
    <child link="lbr_link_ee"/>
    <origin xyz="0 0 0.035"/>
  </joint>
  <link name="lbr_link_ee">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>
    </inertial>
  </link>
</robot>
