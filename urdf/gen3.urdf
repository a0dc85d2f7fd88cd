<?xml version="1.0"?>
<!-- Kinova Gen3 with seven joints and the camera, without a gripper. The figures are Kinova's, from
     Kinovarobotics/ros2_kortex.
     Each collision mesh is a convex hull that was fitted around the real link.
     A cylinder with a sphere at each end counts as a capsule, which encloses the real link too. -->
<robot name="gen3">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <link name="base_link">
    <inertial>
      <origin xyz="-0.000648 -0.000166 0.084487"/>
      <mass value="1.697"/>
      <inertia ixx="0.004622" ixy="9e-06" ixz="6e-05" iyy="0.004495" iyz="9e-06" izz="0.002079"/>
    </inertial>
    <collision><origin xyz="-0.0025 0 0.08" rpy="0 3.1032 -3.1416"/><geometry><cylinder radius="0.054" length="0.1301"/></geometry></collision>
    <visual><origin xyz="-0.0025 0 0.08" rpy="0 3.1032 -3.1416"/><geometry><cylinder radius="0.054" length="0.1301"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.145"/><geometry><sphere radius="0.054"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.005 0 0.015"/><geometry><sphere radius="0.054"/></geometry><material name="white"/></visual>
  </link>
  <joint name="joint_1" type="continuous">
    <parent link="base_link"/>
    <child link="shoulder_link"/>
    <origin xyz="0 0 0.15643" rpy="3.14159265359 0 0"/>
    <axis xyz="0 0 1"/>
    <limit effort="39" velocity="1.3963"/>
  </joint>
  <link name="shoulder_link">
    <inertial>
      <origin xyz="-2.3e-05 -0.010364 -0.07336"/>
      <mass value="1.3773"/>
      <inertia ixx="0.00457" ixy="1e-06" ixz="2e-06" iyy="0.004831" iyz="0.000448" izz="0.001409"/>
    </inertial>
    <collision><origin xyz="0 -0.004 -0.0805" rpy="0 3.0576 -1.5708"/><geometry><cylinder radius="0.055" length="0.0953"/></geometry></collision>
    <visual><origin xyz="0 -0.004 -0.0805" rpy="0 3.0576 -1.5708"/><geometry><cylinder radius="0.055" length="0.0953"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.033"/><geometry><sphere radius="0.055"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.008 -0.128"/><geometry><sphere radius="0.055"/></geometry><material name="white"/></visual>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="shoulder_link"/>
    <child link="half_arm_1_link"/>
    <origin xyz="0 0.005375 -0.12838" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.24" upper="2.24" effort="39" velocity="1.3963"/>
  </joint>
  <link name="half_arm_1_link">
    <inertial>
      <origin xyz="-4.4e-05 -0.09958 -0.013278"/>
      <mass value="1.1636"/>
      <inertia ixx="0.011088" ixy="5e-06" ixz="0" iyy="0.001072" iyz="-0.000691" izz="0.011255"/>
    </inertial>
    <collision><origin xyz="0 -0.1045 -0.0125" rpy="0 1.6306 1.5708"/><geometry><cylinder radius="0.049" length="0.2174"/></geometry></collision>
    <visual><origin xyz="0 -0.1045 -0.0125" rpy="0 1.6306 1.5708"/><geometry><cylinder radius="0.049" length="0.2174"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.213 -0.006"/><geometry><sphere radius="0.049"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.004 -0.019"/><geometry><sphere radius="0.049"/></geometry><material name="white"/></visual>
  </link>
  <joint name="joint_3" type="continuous">
    <parent link="half_arm_1_link"/>
    <child link="half_arm_2_link"/>
    <origin xyz="0 -0.21038 -0.006375" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit effort="39" velocity="1.3963"/>
  </joint>
  <link name="half_arm_2_link">
    <inertial>
      <origin xyz="-4.4e-05 -0.006641 -0.117892"/>
      <mass value="1.1636"/>
      <inertia ixx="0.010932" ixy="0" ixz="-7e-06" iyy="0.011127" iyz="0.000606" izz="0.001043"/>
    </inertial>
    <collision><origin xyz="0 -0.002 -0.1225" rpy="0 3.12 -1.5708"/><geometry><cylinder radius="0.053" length="0.185"/></geometry></collision>
    <visual><origin xyz="0 -0.002 -0.1225" rpy="0 3.12 -1.5708"/><geometry><cylinder radius="0.053" length="0.185"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.03"/><geometry><sphere radius="0.053"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.004 -0.215"/><geometry><sphere radius="0.053"/></geometry><material name="white"/></visual>
  </link>
  <joint name="joint_4" type="revolute">
    <parent link="half_arm_2_link"/>
    <child link="forearm_link"/>
    <origin xyz="0 0.006375 -0.21038" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.57" upper="2.57" effort="39" velocity="1.3963"/>
  </joint>
  <link name="forearm_link">
    <inertial>
      <origin xyz="-1.8e-05 -0.075478 -0.015006"/>
      <mass value="0.9302"/>
      <inertia ixx="0.008147" ixy="-1e-06" ixz="0" iyy="0.000631" iyz="-0.0005" izz="0.008316"/>
    </inertial>
    <collision><origin xyz="0 -0.0925 -0.013" rpy="0 1.644 1.5708"/><geometry><cylinder radius="0.049" length="0.1915"/></geometry></collision>
    <visual><origin xyz="0 -0.0925 -0.013" rpy="0 1.644 1.5708"/><geometry><cylinder radius="0.049" length="0.1915"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.188 -0.006"/><geometry><sphere radius="0.049"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.003 -0.02"/><geometry><sphere radius="0.049"/></geometry><material name="white"/></visual>
  </link>
  <joint name="joint_5" type="continuous">
    <parent link="forearm_link"/>
    <child link="spherical_wrist_1_link"/>
    <origin xyz="0 -0.20843 -0.006375" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit effort="9" velocity="1.2218"/>
  </joint>
  <link name="spherical_wrist_1_link">
    <inertial>
      <origin xyz="1e-06 -0.009432 -0.063883"/>
      <mass value="0.6781"/>
      <inertia ixx="0.001596" ixy="0" ixz="0" iyy="0.001607" iyz="0.000256" izz="0.000399"/>
    </inertial>
    <collision><origin xyz="0 -0.0065 -0.068" rpy="0 0.1694 1.5708"/><geometry><cylinder radius="0.044" length="0.0771"/></geometry></collision>
    <visual><origin xyz="0 -0.0065 -0.068" rpy="0 0.1694 1.5708"/><geometry><cylinder radius="0.044" length="0.0771"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.013 -0.106"/><geometry><sphere radius="0.044"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.03"/><geometry><sphere radius="0.044"/></geometry><material name="white"/></visual>
  </link>
  <joint name="joint_6" type="revolute">
    <parent link="spherical_wrist_1_link"/>
    <child link="spherical_wrist_2_link"/>
    <origin xyz="0 0.00017505 -0.10593" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.09" upper="2.09" effort="9" velocity="1.2218"/>
  </joint>
  <link name="spherical_wrist_2_link">
    <inertial>
      <origin xyz="1e-06 -0.045483 -0.00965"/>
      <mass value="0.6781"/>
      <inertia ixx="0.001641" ixy="0" ixz="0" iyy="0.00041" iyz="-0.000278" izz="0.001641"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/gen3/spherical_wrist_2_link_a.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/gen3/spherical_wrist_2_link_b.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/gen3/spherical_wrist_2_link_c.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/gen3/spherical_wrist_2_link_d.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.0505 -0.01" rpy="0 1.3715 -1.5708"/><geometry><cylinder radius="0.04" length="0.101"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.001 -0.02"/><geometry><sphere radius="0.04"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.1 0"/><geometry><sphere radius="0.04"/></geometry><material name="white"/></visual>
  </link>
  <joint name="joint_7" type="continuous">
    <parent link="spherical_wrist_2_link"/>
    <child link="bracelet_link"/>
    <origin xyz="0 -0.10593 -0.00017505" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit effort="9" velocity="1.2218"/>
  </joint>
  <link name="bracelet_link">
    <inertial>
      <origin xyz="0.000281 0.011402 -0.029798"/>
      <mass value="0.5"/>
      <inertia ixx="0.000587" ixy="3e-06" ixz="3e-06" iyy="0.000369" iyz="-0.000118" izz="0.000609"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/gen3/bracelet_link_a.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/gen3/bracelet_link_b.stl"/></geometry></collision>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/gen3/bracelet_link_c.stl"/></geometry></collision>
    <visual><origin xyz="-0.0015 -0.01 -0.0385" rpy="0 1.3284 1.4219"/><geometry><cylinder radius="0.048" length="0.0208"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.003 -0.02 -0.041"/><geometry><sphere radius="0.048"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.036"/><geometry><sphere radius="0.048"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0005 -0.059 -0.0555" rpy="0 1.5549 3.1416"/><geometry><cylinder radius="0.018" length="0.063"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.032 -0.059 -0.056"/><geometry><sphere radius="0.018"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.031 -0.059 -0.055"/><geometry><sphere radius="0.018"/></geometry><material name="white"/></visual>
  </link>
  <joint name="end_effector" type="fixed">
    <parent link="bracelet_link"/>
    <child link="end_effector_link"/>
    <origin xyz="0 0 -0.061525" rpy="3.14159265359 0 0"/>
  </joint>
  <link name="end_effector_link">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>
    </inertial>
  </link>
</robot>
