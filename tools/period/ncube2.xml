<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The nCUBE 2 for SimGrid: a 10-cube, which is a torus with rings of two.
     The costs are approximate: 154 us to start, 0.6 us a byte, 2 us an extra hop.
     A link's latency is the cost of an extra hop, and the sender pays the rest of the start-up.
     Computing takes about 200 times as long as on the machine that runs the simulation. -->
<platform version="4.1">
  <config>
    <prop id="network/model" value="CM02"/>
    <prop id="network/crosstraffic" value="0"/>
    <prop id="smpi/os" value="0:152e-6:0"/>
    <prop id="smpi/ois" value="0:152e-6:0"/>
    <prop id="smpi/host-speed" value="2Gf"/>
  </config>
  <cluster id="cube" prefix="node" suffix="" radical="0-1023" speed="10Mf"
           topology="TORUS" topo_parameters="2,2,2,2,2,2,2,2,2,2"
           bw="1.667MBps" lat="2us" sharing_policy="SPLITDUPLEX" loopback_bw="100MBps" loopback_lat="0"/>
</platform>
