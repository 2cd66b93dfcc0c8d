/* The NX and Vertex calls that the teaching programs do not use, on four nodes. */
#include <seecube_nx.h>
#include <seecube_vertex.h>

#define REQUIRE(condition) ((condition) ? (void)0 : cube_fail("not so: " #condition))

int main(void) {
    char text[16] = "hello";
    int source = -1;
    int type = -1;
    REQUIRE(numnodes() == 4 && nodedim() == 2 && !iprobe(99));
    if (mynode() == 2) {
        csend(7, text, 6, -1, mypid());
        msgwait(isend(8, text, 3, -1, 0));
        nwrite(text, 2, -1, 9, NULL);
        return 0;
    }
    cprobe(-1);
    REQUIRE(infonode() == 2 && infotype() == 7 && infocount() == 6 && iprobe(7));
    for (long id = irecv(8, text, sizeof text); !msgdone(id);)
        continue;
    REQUIRE(infotype() == 8 && infocount() == 3);
    crecv(7, text, sizeof text);
    while (ntest(&source, &type) < 0)
        continue;
    REQUIRE(source == 2 && type == 9 && nread(text, sizeof text, &source, &type, NULL) == 2);
    return 0;
}
