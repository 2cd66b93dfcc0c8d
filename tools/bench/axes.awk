# Writes a table that is large along one axis. Usage: awk -v axis=NAME -v n=SIZE -f axes.awk
function row(time, node, event, peer, tag, bytes, name, comm, op, thread) {
    printf "%.0f,%s,%s,%s,%s,%s,%s,%s,%s,%s\n", time, node, event, peer, tag, bytes, name, comm, op, thread
}
function message(time, from, to, tag, comm, latency) {
    latency = latency ? latency : 500
    row(time, from, "send", to, tag + 0, 1024, "", comm)
    row(time + 1, to, "state", from, "", "", "wait")
    row(time + latency, to, "recv", from, tag + 0, 1024, "", comm)
    row(time + latency, to, "state", "", "", "", "compute")
}
function ring(time, i, tag, comm) {
    message(time, i % 8, (i + 1) % 8, tag, comm)
}
function collective(from, to, rank, op, bytes, comm) {
    row(from, rank, "state", "", "", bytes, "collective", comm, op)
    row(to, rank, "state", "", "", "", "compute")
}
function region(time, event, name, thread) {
    row(time, 0, event, "", "", "", name, "", "", thread)
}

BEGIN {
    if (axis == "communicators")
        for (i = 1; i <= n; i++) print "# comm " i ": 0-7"
    if (axis == "hops" || axis == "scatter")
        print "# nodes: " n "\n# topology: mesh:" n
    if (axis == "alltoall")
        n = int(sqrt(n) + 0.5) # its size is the number of pairs
    print "time_ns,node,event,peer,tag,bytes,name,comm,op,thread"

    for (i = 0; i < n; i++) {
        t = i * 1000
        if (axis == "events") {
            ring(t, i)
        } else if (axis == "ranks") {
            message(0, i, (i + 1) % n)
        } else if (axis == "tags") {
            ring(t, i, i)
        } else if (axis == "regions") {
            region(t, "enter", "f" i); ring(t + 10, i); region(t + 900, "leave", "f" i)
        } else if (axis == "marks") {
            region(t, "mark", "m" i); ring(t + 10, i)
        } else if (axis == "communicators") {
            ring(2 * t, i, 0, i + 1)
            for (rank = 0; rank < 8; rank++) collective(2 * t + 1000, 2 * t + 1500, rank, "allreduce", 8, i + 1)
        } else if (axis == "depth") {
            region(t, "enter", "f" i % 50); ring(t + 10, i); region(2000 * n - t, "leave", "f" i % 50)
        } else if (axis == "threads") {
            region(t, "enter", "task", i); ring(t + 10, i); region(1000 * n + t, "leave", "task", i)
        } else if (axis == "in-flight") {
            if (i == 0) row(0, 7, "state", "", "", "", "wait")
            row(10 * i, 0, "send", 7, i % 5, 1024); row(10 * (n + i), 7, "recv", 0, i % 5, 1024)
        } else if (axis == "unmatched") {
            ring(t, i); row(t + 700, i % 8, "send", (i + 3) % 8, 5, 64); row(t + 800, i % 8, "recv", (i + 2) % 8, 6, 64)
        } else if (axis == "chain" && i > 0) {
            row(0, i, "state", i - 1, "", "", "wait")
            row(100 * i - 90, i - 1, "send", i, 0, 8)
            row(100 * i, i, "recv", i - 1, 0, 8); row(100 * i, i, "state", "", "", "", "compute")
        } else if (axis == "clocks") {
            for (j = 0; j < 4; j++) {
                to = (i + (j % 2 ? 1 : n - 1)) % n
                row(10000 * j + i * 7919 % 1000003, i, "send", to, 0, 8)
                row(10000 * j + 900 + to * 7919 % 1000003, to, "recv", i, 0, 8)
            }
        } else if (axis == "hops" && i < 200) {
            message(100 * i, i * 7919 % n, (i * 7919 + int(n / 2)) % n, 0, "", 5000)
        } else if (axis == "scatter" && i == 0) {
            row(0, 0, "send", "all", 0, 8)
        } else if (axis == "alltoall") {
            collective(0, 1e7, i, "alltoall", 8 * n)
        }
    }
}
