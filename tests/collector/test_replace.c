/* What `record` does with an earlier recording, and what it says of the new one. The jobs are
 * scripts that write what the collector would. */
#include "support/support.h"

#include <string.h>

static const char old_table[] = "time,event\n0,mark\n";

/* In `script`, `begin N` and `end N` write the head and the last line of rank N of 2. */
static Outcome replace_with(const char *folder, const char *script) {
    const char *job = test_format(
        "cd \"$SEECUBE_RECORD\"; end() { echo '# end' >>rank-$1.csv; }; begin() { "
        "printf '# version: 1\\n# nodes: 2\\ntime_ns,event\\n5,mark\\n' >rank-$1.csv; }; %s",
        script);
    return SEECUBE("record", "--replace", "-o", test_path(folder), "--", "sh", "-c", job);
}

static const char *files_in(const char *folder) {
    return RUN("ls", "-A", test_path(folder)).out;
}

static void the_old_recording_stays_if_no_new_one_begins(void **state) {
    (void)state;
    const char *old = test_write("kept/rank-0.csv", old_table);
    Outcome typo = SEECUBE("record", "--replace", "-o", test_path("kept"), "--", "mpirnu");
    assert_int_equal(typo.status, 1);
    assert_contains(typo.err, "mpirnu: cannot run");
    assert_int_equal(replace_with("kept", "exit 3").status, 3);
    Outcome full = replace_with("kept", ": >rank-0.csv; : >rank-1.csv");
    assert_contains(full.err, "could not be written");
    assert_null(strstr(full.err, "Recorded"));
    assert_string_equal(files_in("kept"), "rank-0.csv\n");
    assert_string_equal(test_read(old, NULL), old_table);
}

static void the_old_recording_outlasts_a_kill_of_record(void **state) {
    (void)state;
    const char *old = test_write("killed/rank-0.csv", old_table);
    assert_int_equal(replace_with("killed", "kill -KILL $PPID").status, 128 + 9);
    assert_contains(SEECUBE("record", "-o", test_path("killed"), "--", "true").err,
                    "earlier recording");
    replace_with("killed", "exit 1");
    assert_string_equal(test_read(old, NULL), old_table);
}

static void a_compressed_recording_counts_and_is_replaced_whole(void **state) {
    (void)state;
    static const char *const endings[] = {"gz", "xz", "zst", "bz2"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *folder = endings[i];
        test_write(test_format("%s/rank-7.csv.%s", folder, endings[i]), "compressed");
        test_write(test_format("%s/notes.txt", folder), "mine");
        assert_contains(SEECUBE("record", "-o", test_path(folder), "--", "true").err,
                        "earlier recording");
        assert_contains(replace_with(folder, "begin 0; begin 1; end 0; end 1").err,
                        "Recorded 2 ranks");
        assert_string_equal(files_in(folder), "notes.txt\nrank-0.csv\nrank-1.csv\n");
    }
}

static void an_incomplete_recording_is_not_announced_as_recorded(void **state) {
    (void)state;
    Outcome missing = replace_with("missing", "begin 0; end 0");
    assert_contains(missing.err, "the files of 1 of 2 ranks");
    assert_null(strstr(missing.err, "Recorded"));

    test_write("cut/rank-0.csv", old_table);
    Outcome cut = replace_with("cut", "begin 0; begin 1; end 0");
    assert_contains(cut.err, "incomplete: 1 of 2 ranks");
    assert_null(strstr(cut.err, "Recorded"));
    assert_contains(replace_with("cut", "true").err, "two recordings");
    assert_string_equal(test_read(test_path("cut/earlier-recording/rank-0.csv"), NULL), old_table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_old_recording_stays_if_no_new_one_begins),
        cmocka_unit_test(the_old_recording_outlasts_a_kill_of_record),
        cmocka_unit_test(a_compressed_recording_counts_and_is_replaced_whole),
        cmocka_unit_test(an_incomplete_recording_is_not_announced_as_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
