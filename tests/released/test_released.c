/* Files that users stored with a release must open whole in every later one, and scripts must keep
 * their columns. Each folder here was written by that release. Never change a file in one. */
#include "support/support.h"

#include "color/palette.h"
#include "support/traces.h"

#include <string.h>

#define STORED(name) ("tests/released/0.1/" name)

static void assert_prints(Outcome outcome, const char *expected) {
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, test_read(expected, NULL));
}

/* Asks again for the parameters that head the stored answer, after its `keys` first columns. The
 * release left the messages of collectives out by default. */
static Outcome ask_again(const char *trace, const char *expected, int keys) {
    const char *names = test_read(expected, NULL);
    for (int i = 0; i < keys; i++)
        names = strchr(names, ',') + 1;
    const char *parameters = test_format("%.*s", (int)strcspn(names, "\n"), names);
    return SEECUBE("state", trace, "--every", "25%", "--window", "20%", "--collectives", "trace",
                   "--param", parameters);
}

static const char *without_rate(const char *path) {
    return RUN("cut", "-d,", "--complement", "-f13", path).out;
}

/* CHANGELOG.md says how channel.rate differs from the release's. */
static void assert_same_channels(const char *trace) {
    Outcome outcome = ask_again(trace, STORED("channels.expected"), 3);
    assert_string_equal(without_rate(test_write("channels.csv", outcome.out)),
                        without_rate(STORED("channels.expected")));
}

static void merged_traces_and_tables_give_the_same_results(void **state) {
    (void)state;
    const char *traces[] = {STORED("run.sct"), STORED("run.csv")};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        assert_prints(SEECUBE("messages", traces[i]), STORED("messages.expected"));
        assert_prints(SEECUBE("dump", traces[i]), STORED("dump.expected"));
        assert_prints(ask_again(traces[i], STORED("nodes.expected"), 2), STORED("nodes.expected"));
        assert_same_channels(traces[i]);
    }
}

/* The release counted all 5 GB at the send. They are on the wire for 640 us. */
static void merged_traces_get_the_flights_of_this_version(void **state) {
    (void)state;
    assert_contains(SEECUBE("state", STORED("run.sct"), "--at", "500us", "--window", "200us",
                            "--param", "channel.rate")
                        .out,
                    "\n0,1,7812500000000.000000\n");
}

static void descriptions_read_the_same_messages(void **state) {
    (void)state;
    assert_prints(
        SEECUBE("messages", STORED("broadcast.log"), "--describe", STORED("broadcast.desc")),
        STORED("broadcast.expected"));
}

static void assert_user_colors(const Scheme *scheme) {
    const struct {
        ParameterId parameter;
        double value;
        Rgb color;
    } samples[] = {
        {PARAM_CHANNEL_LOAD, 0, 0xeeeeee},     {PARAM_CHANNEL_LOAD, 1, 0x4682b4},
        {PARAM_CHANNEL_LOAD, 3, 0xffa500},     {PARAM_CHANNEL_LOAD, 5, 0xb22222},
        {PARAM_CHANNEL_BYTES, 1024, 0x000040}, {PARAM_CHANNEL_BYTES, 2048, 0xff0000},
    };
    assert_int_equal(scheme_theme(scheme)->background, 0xfffff0);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Error error;
        Palette *palette = palette_new(scheme, samples[i].parameter,
                                       &(Distribution){.least = 1, .most = 2}, NULL, &error);
        assert_ok(palette, error);
        assert_int_equal(palette_color(palette, samples[i].value), samples[i].color);
        palette_free(palette);
    }
}

static void colour_files_give_the_same_colours(void **state) {
    (void)state;
    Error error;
    Scheme *scheme = scheme_load(STORED("user.colors"), &error);
    assert_ok(scheme, error);
    assert_user_colors(scheme);
    scheme_free(scheme);
}

/* A line with the breaks around it. Two keys are still read, but are written under plainer names.
 */
static const char *as_written_today(const char *line) {
    static const char *const renamed[][2] = {{"span =", "max-ratio ="}, {"severe =", "hot-from ="}};
    const char *key = "";
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        if (strncmp(line, renamed[i][0], strlen(renamed[i][0])) == 0) {
            line += strlen(renamed[i][0]);
            key = renamed[i][1];
        }
    }
    return test_format("\n%s%.*s\n", key, (int)strcspn(line, "\n"), line);
}

static void settings_keep_every_value(void **state) {
    (void)state;
    Error error;
    Settings settings;
    assert_ok(settings_init(&settings, &error) &&
                  settings_load(&settings, STORED("user.conf"), &error),
              error);
    assert_user_colors(settings.scheme);
    settings_free(&settings);

    const char *saved_again = SEECUBE("config", "--config", STORED("user.conf")).out;
    for (const char *line = test_read(STORED("user.conf"), NULL); *line;
         line = strchr(line, '\n') + 1)
        if (*line != '#')
            assert_contains(saved_again, as_written_today(line));
    assert_prints(SEECUBE("state", STORED("run.sct"), "--config", STORED("user.conf"), "--param",
                          "channel.total_bytes"),
                  STORED("configured.expected"));
}

static void placement_files_place_the_same(void **state) {
    (void)state;
    Replay *replay = test_replay_path(STORED("run.sct"), OPTIONS("placement", STORED("ranks.txt")));
    for (Rank rank = 0; rank < 4; rank++)
        assert_int_equal(placement_node(&replay->indexed->model.placement, rank), 3 - rank);
    replay_close(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_traces_and_tables_give_the_same_results),
        cmocka_unit_test(merged_traces_get_the_flights_of_this_version),
        cmocka_unit_test(descriptions_read_the_same_messages),
        cmocka_unit_test(colour_files_give_the_same_colours),
        cmocka_unit_test(settings_keep_every_value),
        cmocka_unit_test(placement_files_place_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
