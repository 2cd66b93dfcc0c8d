/* The chooser is no part of the library, so the file under test is included. */
#include "tools/collector/chooser/imports.c" /* NOLINT(bugprone-suspicious-include) */

#include "support/support.h"

#include <dlfcn.h>

static pid_t replacement(void) {
    return -7;
}

static void a_call_is_replaced_only_where_it_led_to_the_old_function(void **state) {
    (void)state;
    union {
        pid_t (*function)(void);
        void *address;
    } new = {replacement};
    void *old = dlsym(RTLD_DEFAULT, "getppid");
    pid_t parent = getppid(), self = getpid();
    imports_replace_calls(old, new.address);
    assert_int_equal(getppid(), -7);
    assert_int_equal(getpid(), self);
    imports_replace_calls(new.address, old);
    assert_int_equal(getppid(), parent);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_is_replaced_only_where_it_led_to_the_old_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
