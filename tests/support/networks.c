#include "support/networks.h"

#include "support/support.h"

#include <string.h>

static struct {
    const char *spec;
    const Network *network;
} built[256];

const Network *test_network(const char *spec) {
    size_t at = 0;
    while (built[at].spec && strcmp(built[at].spec, spec) != 0)
        assert_true(++at < COUNT_OF(built));
    if (!built[at].spec) {
        Error error;
        built[at].network = topology_build(spec, 1, &error);
        assert_ok(built[at].network, error);
        built[at].spec = test_format("%s", spec);
    }
    return built[at].network;
}
