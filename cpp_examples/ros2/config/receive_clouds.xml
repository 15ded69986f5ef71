<?xml version="1.0" encoding="UTF-8"?>
<!-- A Fast DDS profile for a process that receives clouds. A publisher's shared memory overflows
     with a large one, so this asks to be sent messages over UDP, whose buffer is the receiver's.
     Linux cuts that to net.core.rmem_max. The process still sends through shared memory. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>memory</transport_id>
      <type>SHM</type>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>large_sockets</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>16777216</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="receive_clouds" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
      <userTransports>
        <transport_id>memory</transport_id>
        <transport_id>large_sockets</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
