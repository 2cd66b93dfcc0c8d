/* A fast Fourier transform by dimension exchange, in Intel's NX. Each node holds a block of the
 * signal. The first stages pair whole blocks across one dimension of the cube each, so no two
 * messages share a channel; the rest stay inside the node. It checks that a tone comes out as a
 * single peak. */
#include <seecube.h>
#include <seecube_nx.h>

#include <complex.h>
#include <math.h>

enum { BLOCK = 256, TONE = 37 };

static double complex turn(long numerator, long denominator) {
    return cexp(2 * acos(-1) * I * (double)numerator / (double)denominator);
}

static long reversed(long position, long length) {
    long result = 0;
    for (long bit = 1; bit < length; bit *= 2)
        result = 2 * result + ((position & bit) != 0);
    return result;
}

/* One stage: each point meets the one `span` away. */
static void butterflies(double complex *block, const double complex *partners, long span) {
    for (long i = 0; i < BLOCK; i++) {
        long position = mynode() * BLOCK + i;
        double complex partner = partners[span < BLOCK ? i ^ span : i];
        block[i] = position & span ? (partner - block[i]) * turn(-(position % span), 2 * span)
                                   : block[i] + partner;
    }
}

int main(void) {
    double complex block[BLOCK];
    double complex partners[BLOCK];
    long length = numnodes() * BLOCK;
    if (numnodes() != 1L << nodedim())
        cube_fail("fft needs a power of two of nodes");
    for (long i = 0; i < BLOCK; i++)
        block[i] = turn(TONE * (mynode() * BLOCK + i), length);
    gsync();

    seecube_enter("exchange");
    for (long dimension = nodedim() - 1; dimension >= 0; dimension--) {
        csend(dimension, block, sizeof block, mynode() ^ (1L << dimension), 0);
        crecv(dimension, partners, sizeof partners);
        butterflies(block, partners, (long)BLOCK << dimension);
    }
    seecube_leave();

    seecube_enter("local stages");
    for (long span = BLOCK / 2; span > 0; span /= 2) {
        for (long i = 0; i < BLOCK; i++)
            partners[i] = block[i];
        butterflies(block, partners, span);
    }
    seecube_leave();

    for (long i = 0; i < BLOCK; i++) {
        double expected = reversed(mynode() * BLOCK + i, length) == TONE ? 1 : 0;
        if (cabs(block[i] / (double)length - expected) > 1e-9)
            cube_fail("fft: the spectrum is wrong");
    }
    gsync();
    if (mynode() == 0)
        printf("fft: %ld points on %ld nodes, correct\n", length, numnodes());
    return 0;
}
