<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The Intel iPSC/860 for SimGrid: a 7-cube, which is a torus with rings of two.
     The costs are approximate: 136 us to start (75 up to 100 bytes), 0.4 us a byte, 33 us an extra hop.
     A link's latency is the cost of an extra hop, and the sender pays the rest of the start-up.
     Computing takes about 200 times as long as on the machine that runs the simulation. -->
<platform version="4.1">
  <config>
    <prop id="network/model" value="CM02"/>
    <prop id="network/crosstraffic" value="0"/>
    <prop id="smpi/os" value="0:42e-6:0;100:103e-6:0"/>
    <prop id="smpi/ois" value="0:42e-6:0;100:103e-6:0"/>
    <prop id="smpi/host-speed" value="2Gf"/>
  </config>
  <cluster id="cube" prefix="node" suffix="" radical="0-127" speed="10Mf"
           topology="TORUS" topo_parameters="2,2,2,2,2,2,2"
           bw="2.5MBps" lat="33us" sharing_policy="SPLITDUPLEX" loopback_bw="100MBps" loopback_lat="0"/>
</platform>
