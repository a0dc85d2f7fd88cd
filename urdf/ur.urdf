<?xml version="1.0"?>
<!-- Universal Robots UR5e without a tool. The figures are the maker's nominal ones, from
     UniversalRobots/Universal_Robots_ROS2_Description.
     Each collision mesh is a convex hull that was fitted around the real link.
     A cylinder with a sphere at each end counts as a capsule, which encloses the real link too. -->
<robot name="ur">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <link name="base_link">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>
    </inertial>
  </link>
  <link name="base"/>
  <joint name="base_link-base" type="fixed">
    <parent link="base_link"/>
    <child link="base"/>
    <origin xyz="0 0 0" rpy="0 0 3.14159265359"/>
  </joint>
  <joint name="base_link-base_link_inertia" type="fixed">
    <parent link="base_link"/>
    <child link="base_link_inertia"/>
    <origin xyz="0 0 0" rpy="0 0 3.14159265359"/>
  </joint>
  <link name="base_link_inertia">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="4"/>
      <inertia ixx="0.00443" ixy="0" ixz="0" iyy="0.00443" iyz="0" izz="0.0072"/>
    </inertial>
    <collision><origin xyz="0 0 0.0355" rpy="0 3.1416 0"/><geometry><cylinder radius="0.081" length="0.017"/></geometry></collision>
    <visual><origin xyz="0 0 0.0355" rpy="0 3.1416 0"/><geometry><cylinder radius="0.081" length="0.017"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.044"/><geometry><sphere radius="0.081"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.027"/><geometry><sphere radius="0.081"/></geometry><material name="white"/></visual>
  </link>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link_inertia"/>
    <child link="shoulder_link"/>
    <origin xyz="0 0 0.1625"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" effort="150" velocity="3.1416"/>
  </joint>
  <link name="shoulder_link">
    <inertial>
      <origin xyz="0 -0.00193 -0.02561"/>
      <mass value="3.761"/>
      <inertia ixx="0.0102675" ixy="0" ixz="0" iyy="0.0102675" iyz="0" izz="0.00666"/>
    </inertial>
    <collision><origin xyz="0 -0.009 -0.0035" rpy="0 2.0989 1.5708"/><geometry><cylinder radius="0.084" length="0.0139"/></geometry></collision>
    <visual><origin xyz="0 -0.009 -0.0035" rpy="0 2.0989 1.5708"/><geometry><cylinder radius="0.084" length="0.0139"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.015 0"/><geometry><sphere radius="0.084"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.003 -0.007"/><geometry><sphere radius="0.084"/></geometry><material name="white"/></visual>
  </link>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" effort="150" velocity="3.1416"/>
  </joint>
  <link name="upper_arm_link">
    <inertial>
      <origin xyz="-0.2125 0 0.11336"/>
      <mass value="8.058"/>
      <inertia ixx="0.0151074" ixy="0" ixz="0" iyy="0.133886" iyz="0" izz="0.133886"/>
    </inertial>
    <collision><origin xyz="-0.0095 0 0.1345" rpy="0 2.0647 0"/><geometry><cylinder radius="0.085" length="0.0148"/></geometry></collision>
    <visual><origin xyz="-0.0095 0 0.1345" rpy="0 2.0647 0"/><geometry><cylinder radius="0.085" length="0.0148"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.016 0 0.138"/><geometry><sphere radius="0.085"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.003 0 0.131"/><geometry><sphere radius="0.085"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-0.21 0 0.138" rpy="0 1.5626 -3.1334"/><geometry><cylinder radius="0.054" length="0.244"/></geometry></collision>
    <visual><origin xyz="-0.21 0 0.138" rpy="0 1.5626 -3.1334"/><geometry><cylinder radius="0.054" length="0.244"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.088 0.001 0.137"/><geometry><sphere radius="0.054"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.332 -0.001 0.139"/><geometry><sphere radius="0.054"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-0.4155 0 0.129" rpy="0 2.593 -3.1416"/><geometry><cylinder radius="0.086" length="0.0211"/></geometry></collision>
    <visual><origin xyz="-0.4155 0 0.129" rpy="0 2.593 -3.1416"/><geometry><cylinder radius="0.086" length="0.0211"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.41 0 0.138"/><geometry><sphere radius="0.086"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.421 0 0.12"/><geometry><sphere radius="0.086"/></geometry><material name="white"/></visual>
  </link>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="forearm_link"/>
    <origin xyz="-0.425 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" effort="150" velocity="3.1416"/>
  </joint>
  <link name="forearm_link">
    <inertial>
      <origin xyz="-0.2422 0 0.0265"/>
      <mass value="2.846"/>
      <inertia ixx="0.004095" ixy="0" ixz="0" iyy="0.0312094" iyz="0" izz="0.0312094"/>
    </inertial>
    <collision><origin xyz="-0.3885 0.001 0.0085" rpy="0 2.985 0"/><geometry><cylinder radius="0.059" length="0.0192"/></geometry></collision>
    <visual><origin xyz="-0.3885 0.001 0.0085" rpy="0 2.985 0"/><geometry><cylinder radius="0.059" length="0.0192"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.39 0.001 0.018"/><geometry><sphere radius="0.059"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.387 0.001 -0.001"/><geometry><sphere radius="0.059"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-0.192 0 0.007" rpy="0 1.5625 3.1416"/><geometry><cylinder radius="0.049" length="0.24"/></geometry></collision>
    <visual><origin xyz="-0.192 0 0.007" rpy="0 1.5625 3.1416"/><geometry><cylinder radius="0.049" length="0.24"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.072 0 0.006"/><geometry><sphere radius="0.049"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.312 0 0.008"/><geometry><sphere radius="0.049"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-0.0155 0 0.029" rpy="0 2.4756 3.1416"/><geometry><cylinder radius="0.06" length="0.0534"/></geometry></collision>
    <visual><origin xyz="-0.0155 0 0.029" rpy="0 2.4756 3.1416"/><geometry><cylinder radius="0.06" length="0.0534"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.001 0 0.05"/><geometry><sphere radius="0.06"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.032 0 0.008"/><geometry><sphere radius="0.06"/></geometry><material name="white"/></visual>
  </link>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/>
    <child link="wrist_1_link"/>
    <origin xyz="-0.3922 0 0.1333"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" effort="28" velocity="3.1416"/>
  </joint>
  <link name="wrist_1_link">
    <inertial>
      <origin xyz="0 -0.01634 -0.0018"/>
      <mass value="1.37"/>
      <inertia ixx="0.0025599" ixy="0" ixz="0" iyy="0.0025599" iyz="0" izz="0.0021942"/>
    </inertial>
    <collision><origin xyz="0 -0.0005 -0.0115" rpy="0 0.0476 -1.5708"/><geometry><cylinder radius="0.065" length="0.021"/></geometry></collision>
    <visual><origin xyz="0 -0.0005 -0.0115" rpy="0 0.0476 -1.5708"/><geometry><cylinder radius="0.065" length="0.021"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.022"/><geometry><sphere radius="0.065"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.001 -0.001"/><geometry><sphere radius="0.065"/></geometry><material name="white"/></visual>
  </link>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/>
    <child link="wrist_2_link"/>
    <origin xyz="0 -0.0997 0" rpy="1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" effort="28" velocity="3.1416"/>
  </joint>
  <link name="wrist_2_link">
    <inertial>
      <origin xyz="0 0.01634 -0.0018"/>
      <mass value="1.3"/>
      <inertia ixx="0.0025599" ixy="0" ixz="0" iyy="0.0025599" iyz="0" izz="0.0021942"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/ur/wrist_2_link.stl"/></geometry></collision>
    <visual><origin xyz="0 0.0005 -0.002" rpy="0 1.8019 -1.5708"/><geometry><cylinder radius="0.059" length="0.0175"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.009 0"/><geometry><sphere radius="0.059"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.008 -0.004"/><geometry><sphere radius="0.059"/></geometry><material name="white"/></visual>
  </link>
  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/>
    <child link="wrist_3_link"/>
    <origin xyz="0 0.0996 0" rpy="-1.570796326795 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" effort="28" velocity="3.1416"/>
  </joint>
  <link name="wrist_3_link">
    <inertial>
      <origin xyz="0 0 -0.001159"/>
      <mass value="0.365"/>
      <inertia ixx="9.89e-05" ixy="0" ixz="0" iyy="9.89e-05" iyz="0" izz="0.0001321"/>
    </inertial>
    <collision><geometry><mesh filename="package://rrc_ros/urdf/meshes/ur/wrist_3_link.stl"/></geometry></collision>
    <visual><origin xyz="0 -0.0005 -0.0275"/><geometry><sphere radius="0.045"/></geometry><material name="white"/></visual>
  </link>
  <joint name="tool0_joint" type="fixed">
    <parent link="wrist_3_link"/>
    <child link="tool0"/>
    <origin xyz="0 0 0"/>
  </joint>
  <link name="tool0">
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>
    </inertial>
  </link>
</robot>
