/* make install and make uninstall, under DESTDIR. `make check-fresh` tries the rest. */
#include "support/support.h"

#include "ui/desktop.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static char root[PATH_MAX];

static int set_up_group(void **state) {
    unsetenv("MAKEFLAGS");
    return getcwd(root, sizeof root) ? desktop_setup(state) : -1;
}

/* The programs are taken as they are, since other tests are running them. */
static Outcome make(const char *target, const char *stage) {
    const char *build = test_program("");
    if (strncmp(build, root, strlen(root)) == 0)
        build += strlen(root) + 1;
    build = test_format("%.*s", (int)strlen(build) - 1, build);
    return RUN("make", "-C", root, target, test_format("BUILD=%s", build), "PREFIX=/opt/cube",
               test_format("DESTDIR=%s", test_path(stage)), "-o", "programs", "-o",
               test_format("%s/seecube", build), "-o", test_format("%s/seecube-generate", build));
}

static const char *install(const char *stage) {
    Outcome outcome = make("install", stage);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    return test_format("%s/opt/cube", test_path(stage));
}

static void an_installation_can_be_moved_and_works_from_any_folder(void **state) {
    (void)state;
    const char *prefix = test_path("moved"), *seecube = test_format("%s/bin/seecube", prefix);
    assert_int_equal(RUN("mv", install("to move"), prefix).status, 0);
    assert_int_equal(chdir(test_path("elsewhere/")), 0);
    assert_contains(RUN(seecube, "info", "../moved/share/seecube/traces/ring-gray-4").out, "256");
    assert_contains(RUN(seecube, "record", "-o", "run", "--", "sh", "-c", "echo $LD_PRELOAD").out,
                    "/moved/lib/seecube/libseecube-record.so");
    desktop_launch_program(seecube, (const char *const[]){NULL});
    desktop_await("trace", "tour-8.csv.gz");
    desktop_quit();
}

static const char *complete(const char *prefix, const char *line) {
    const char *script =
        "source \"$0/share/bash-completion/completions/seecube\"; COMP_WORDS=($1); "
        "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
        "_seecube \"$0/bin/seecube\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; "
        "echo -n \"${COMPREPLY[*]}\"";
    return RUN("bash", "-c", script, prefix, line).out;
}

static void completion_and_the_man_pages_know_commands_options_and_values(void **state) {
    (void)state;
    const char *prefix = install("helps");
    assert_string_equal(complete(prefix, "seecube ren"), "render");
    assert_string_equal(complete(prefix, "seecube render --fp"), "--fps");
    assert_string_equal(complete(prefix, "seecube render --view kar"), "karnaugh");
    const char *page = test_read(test_format("%s/share/man/man1/seecube.1", prefix), NULL);
    assert_contains(page, ".SS seecube render");
    assert_contains(page, ".B \\-\\-topology");
    page = test_read(test_format("%s/share/man/man1/seecube-generate.1", prefix), NULL);
    assert_contains(page, "ring\\-gray");
}

static void uninstalling_leaves_only_what_the_user_added(void **state) {
    (void)state;
    const char *prefix = install("used");
    const char *own = test_write("used/opt/cube/share/seecube/traces/mine.csv", "");
    install("used");
    assert_int_equal(make("uninstall", "used").status, 0);
    assert_string_equal(RUN("find", prefix, "!", "-type", "d").out, test_format("%s\n", own));
    assert_contains(make("uninstall", "used").err, "is not installed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(an_installation_can_be_moved_and_works_from_any_folder),
        cmocka_unit_test(completion_and_the_man_pages_know_commands_options_and_values),
        cmocka_unit_test(uninstalling_leaves_only_what_the_user_added),
    };
    return cmocka_run_group_tests(tests, set_up_group, desktop_teardown);
}
