#include "support/support.h"

#include "base/storage/mapping.h"
#include "base/storage/output.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 1 << 18 };

static Mapping *map_new_file(const char *name) {
    static char bytes[SIZE];
    memset(bytes, 'x', sizeof bytes);
    int descriptor = open(test_write_bytes(name, bytes, sizeof bytes), O_RDONLY);
    Error error;
    Mapping *mapping = mapping_open(descriptor, SIZE, name, &error);
    assert_ok(mapping, error);
    close(descriptor);
    return mapping;
}

static void reading_a_file_that_was_cut_gives_zeros_and_one_message(void **state) {
    (void)state;
    Mapping *cut = map_new_file("cut"), *other = map_new_file("other");
    assert_int_equal(truncate(test_path("cut"), 10), 0);
    assert_int_equal(cut->bytes[SIZE - 1], 0);
    assert_true(cut->lost);
    assert_false(other->lost);
    assert_int_equal(other->bytes[SIZE - 1], 'x');
    Error message, damage;
    error_set_at(&damage, "cut", 0, "damaged");
    assert_true(mapping_explain_error(&damage, &message));
    error_set_at(&damage, "other", 0, "damaged");
    assert_false(mapping_explain_error(&damage, &message));
    assert_true(mapping_take_loss(&message));
    assert_contains(message.text, "cut: the file was cut short");
    assert_false(mapping_take_loss(&message));
    mapping_close(cut);
    mapping_close(other);
    assert_ok(mapping_check_all(&message), message);
}

static void a_result_of_a_file_that_changed_is_not_committed(void **state) {
    (void)state;
    Error error;
    Output *output = output_open(test_write("result", "precious"), &error);
    Mapping *mapping = map_new_file("input");
    assert_int_equal(truncate(test_path("input"), SIZE + 1), 0);
    mapping_close(mapping);
    assert_false(output_commit(output, &error));
    assert_contains(error.text, "input: the file was cut short or overwritten");
    assert_string_equal(test_read(test_path("result"), NULL), "precious");
    assert_true(mapping_take_loss(&error));
}

static void a_file_that_is_replaced_by_renaming_stays_readable(void **state) {
    (void)state;
    Error error;
    Mapping *mapping = map_new_file("old");
    assert_int_equal(rename(test_write("new", "y"), test_path("old")), 0);
    assert_ok(mapping_check_all(&error), error);
    assert_int_equal(mapping->bytes[SIZE - 1], 'x');
    mapping_close(mapping);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_a_file_that_was_cut_gives_zeros_and_one_message),
        cmocka_unit_test(a_result_of_a_file_that_changed_is_not_committed),
        cmocka_unit_test(a_file_that_is_replaced_by_renaming_stays_readable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
