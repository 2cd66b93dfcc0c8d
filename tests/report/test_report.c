#include "support/support.h"

#include "support/pictures.h"

#include <string.h>
#include <unistd.h>

static const char *report_path(const char *trace) {
    const char *path = test_path("page.html");
    Outcome outcome = SEECUBE("report", trace, "--size", "480x300", "-o", path);
    if (outcome.status != 0)
        fail_msg("%s", outcome.err);
    return path;
}

static const char *report_of(const char *trace) {
    return test_read(report_path(trace), NULL);
}

static size_t count_in(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void says_why_one_all_to_all_is_slower(void **state) {
    (void)state;
    const char *naive = report_of("traces/alltoall-naive-6.csv.gz");
    assert_contains(naive, "<ul class=\"remarks\">\n<li class=\"trouble\"><b>Contention:");
    assert_contains(naive, "32 messages were in flight at once on the channel from node 32 to node "
                           "0, all bound for node 0.");
    assert_contains(naive, "a matter of timing");
    assert_contains(naive, "The trace was generated");
    const char *orderly = report_of("traces/alltoall-xor-6.csv.gz");
    assert_contains(orderly, "<b>No message ever shares a channel.</b>");
    assert_null(strstr(orderly, "<b>Contention"));
}

static void names_a_deadlock_first(void **state) {
    (void)state;
    const char *page = report_of("tests/inputs/must-load/deadlock.csv");
    assert_contains(page,
                    "<ul class=\"remarks\">\n<li class=\"trouble\"><b>The trace ends in a cycle");
    assert_contains(page, "Rank 0 waits for rank 1, which waits for rank 0.");
}

static const char *report_with(const char *option, const char *value) {
    const char *path = test_path("colored.html");
    Outcome outcome = SEECUBE("report", "tests/inputs/must-load/deadlock.csv", "--size", "480x300",
                              option, value, "-o", path);
    assert_int_equal(outcome.status, 0);
    return test_read(path, NULL);
}

static void is_light_unless_other_colors_are_named(void **state) {
    (void)state;
    const char *usual = report_of("tests/inputs/must-load/deadlock.csv");
    assert_true(strcmp(usual, report_with("--colors", "light")) == 0);
    const char *dark = report_with("--colors", "dark");
    assert_true(strcmp(usual, dark) != 0);

    const char *saved = test_write("dark.conf", SEECUBE("config", "--colors", "dark").out);
    assert_true(strcmp(dark, report_with("--config", saved)) == 0);
    saved = test_write("plain.conf", SEECUBE("config").out);
    assert_true(strcmp(usual, report_with("--config", saved)) == 0);
}

static const char *odd_names(void) {
    return test_write(
        "<i>&\".csv",
        "time_us,node,event,peer,name\n"
        "0,0,enter,,<script>document.title=1</script>\n90,0,send,1\n90,0,send,1\n91,0,leave\n"
        "0,1,enter,,\"\"\"><img src=x> &amp;\"\n0,1,state,,wait\n"
        "99,1,recv,0\n99,1,recv,0\n99,1,state,,compute\n100,1,leave\n");
}

static void is_self_contained_with_pictures_that_decode(void **state) {
    (void)state;
    static const char embedded[] = " src=\"data:image/png;base64,";
    const char *page = report_of(odd_names());
    assert_int_equal(count_in(page, "<script"), 0);
    assert_int_equal(count_in(page, "<i>"), 0);
    assert_int_equal(count_in(page, "<img"), 3);
    assert_int_equal(count_in(page, embedded), 3);
    assert_int_equal(count_in(page, "href="), count_in(page, "href=\"#"));
    assert_int_equal(count_in(page, "url("), 0);
    for (const char *at = page; (at = strstr(at, embedded));) {
        at += strlen(embedded);
        const char *text = test_write_bytes("picture.txt", at, strcspn(at, "\""));
        const char *png = test_path("picture.png");
        assert_int_equal(RUN("sh", "-c", "base64 -d <\"$0\" >\"$1\"", text, png).status, 0);
        Canvas canvas = test_read_png(png);
        assert_int_equal(canvas.width, 480);
        canvas_destroy(&canvas);
    }
}

static void a_browser_keeps_names_as_text(void **state) {
    (void)state;
    if (RUN("sh", "-c", "command -v chromium").status != 0)
        skip();
    /* Chromium will not start as root with its sandbox. */
    Outcome browser = RUN(
        "timeout", "120", "chromium", "--headless", "--disable-gpu", "--disable-quic",
        "--no-first-run", "--disable-background-networking", "--disable-component-update",
        "--disable-sync", test_format("--user-data-dir=%s", test_path("profile")), "--dump-dom",
        test_format("file://%s", report_path(odd_names())), geteuid() == 0 ? "--no-sandbox" : NULL);
    const char *dom = browser.out;
    assert_int_equal(browser.status, 0);
    assert_contains(dom, "<title>&lt;i&gt;&amp;\".csv · Seecube report</title>");
    assert_contains(dom, "<td class=\"text\">&lt;script&gt;document.title=1&lt;/script&gt;</td>");
    assert_contains(dom, "<td class=\"text\">\"&gt;&lt;img src=x&gt; &amp;amp;</td>");
    assert_contains(dom, "goes back to rank 0 in “&lt;script&gt;");
    assert_int_equal(count_in(dom, "<script"), 0);
    assert_int_equal(count_in(dom, "<img"), 3);
    assert_int_equal(count_in(dom, "<section id="), 6);
}

static void a_failure_leaves_no_page(void **state) {
    (void)state;
    const char *path = test_path("none.html");
    assert_int_equal(SEECUBE("report", "tests/inputs/must-fail/empty.csv", "-o", path).status, 1);
    assert_int_not_equal(access(path, F_OK), 0);
    assert_int_equal(SEECUBE("report", "traces/exchange-4").status, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(says_why_one_all_to_all_is_slower),
        cmocka_unit_test(names_a_deadlock_first),
        cmocka_unit_test(is_light_unless_other_colors_are_named),
        cmocka_unit_test(is_self_contained_with_pictures_that_decode),
        cmocka_unit_test(a_browser_keeps_names_as_text),
        cmocka_unit_test(a_failure_leaves_no_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
