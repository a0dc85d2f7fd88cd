<?xml version="1.0"?>
<!-- An invented arm with six joints, for docs/your-arm.md. Each link is a tube along its z axis. -->
<robot name="my_arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="prefix" default=""/>

  <xacro:macro name="tube" params="name length mass">
    <link name="${name}">
      <inertial>
        <origin xyz="0 0 ${length / 2}"/>
        <mass value="${mass}"/>
        <inertia ixx="${mass * (length**2 / 12 + 0.001)}" iyy="${mass * (length**2 / 12 + 0.001)}"
                 izz="${mass * 0.002}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <collision>
        <origin xyz="0 0 ${length / 2}"/>
        <geometry><cylinder radius="0.04" length="${length}"/></geometry>
      </collision>
    </link>
  </xacro:macro>

  <xacro:macro name="segment" params="index axis height length mass effort">
    <joint name="$(arg prefix)joint${index}" type="revolute">
      <parent link="link${index - 1}"/>
      <child link="link${index}"/>
      <origin xyz="0 0 ${height}"/>
      <axis xyz="${axis}"/>
      <limit lower="-2.8" upper="2.8" effort="${effort}" velocity="2"/>
    </joint>
    <xacro:tube name="link${index}" length="${length}" mass="${mass}"/>
  </xacro:macro>

  <xacro:tube name="link0" length="0.15" mass="3"/>
  <xacro:segment index="1" axis="0 0 1" height="0.15" length="0.15" mass="3" effort="80"/>
  <xacro:segment index="2" axis="0 1 0" height="0.15" length="0.45" mass="3" effort="80"/>
  <xacro:segment index="3" axis="0 1 0" height="0.45" length="0.20" mass="2" effort="50"/>
  <xacro:segment index="4" axis="0 0 1" height="0.20" length="0.22" mass="1.5" effort="20"/>
  <xacro:segment index="5" axis="0 1 0" height="0.22" length="0.08" mass="1" effort="20"/>
  <xacro:segment index="6" axis="0 0 1" height="0.08" length="0.08" mass="0.5" effort="20"/>
  <joint name="tool_joint" type="fixed">
    <parent link="link6"/>
    <child link="tool"/>
    <origin xyz="0 0 0.08"/>
  </joint>
  <link name="tool"/>
</robot>
