/* Prints SimGrid's route between every two hosts of a platform whose hosts are n0, n1 and so on. A
 * line has the two numbers and then the links. check-routes.sh builds and runs it. */
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/link.h>
#include <stdio.h>
#include <xbt/dynar.h>

static sg_host_t host_at(size_t number) {
    char name[32];
    snprintf(name, sizeof name, "n%zu", number);
    return sg_host_by_name(name);
}

int main(int count, char **arguments) {
    simgrid_init(&count, arguments);
    if (count != 2)
        return 2;
    simgrid_load_platform(arguments[1]);
    for (size_t from = 0; from < sg_host_count(); from++)
        for (size_t to = 0; to < sg_host_count(); to++) {
            if (from == to)
                continue;
            xbt_dynar_t links = xbt_dynar_new(sizeof(sg_link_t), NULL);
            sg_host_get_route(host_at(from), host_at(to), links);
            printf("%zu %zu", from, to);
            for (unsigned long i = 0; i < xbt_dynar_length(links); i++)
                printf(" %s", sg_link_get_name(*(sg_link_t *)xbt_dynar_get_ptr(links, i)));
            putchar('\n');
            xbt_dynar_free(&links);
        }
    return 0;
}
