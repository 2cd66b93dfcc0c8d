#include "support/support.h"

#include "support/pictures.h"

#include <string.h>
#include <unistd.h>

/* One message of 1 us, at 0.3 s of a second. */
static const char *burst(void) {
    return test_write(
        "burst.csv", "time,node,event,peer\n0,0,mark\n0.3,0,send,1\n0.300001,1,recv,0\n1,2,mark\n");
}

static bool same_file(const char *one, const char *other) {
    return RUN("cmp", test_path(one), test_path(other)).status == 0;
}

static void assert_done(Outcome outcome) {
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
}

#define RENDER(name, ...)                                                                          \
    assert_done(SEECUBE("render", burst(), "--size", "401x301", "-o", test_path(name), __VA_ARGS__))

static void frames_span_both_ends_and_miss_no_burst(void **state) {
    (void)state;
    RENDER("seq/f%02d.png", "--frames", "3");
    assert_string_equal(RUN("ls", test_path("seq")).out, "f00.png\nf01.png\nf02.png\n");
    const char *times[] = {"0", "50%", "end"};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        RENDER("one.png", "--at", times[i], "--window", "0.5");
        assert_true(same_file("one.png", test_format("seq/f%02zu.png", i)));
    }
    Canvas canvas = test_read_png(test_path("one.png"));
    assert_true(canvas.width == 401 && canvas.height == 301);
    canvas_destroy(&canvas);
}

static void any_number_of_threads_gives_the_same_bytes(void **state) {
    (void)state;
    for (int threads = 1; threads <= 3; threads += 2) {
        setenv("SEECUBE_THREADS", test_format("%d", threads), 1);
        RENDER(test_format("t%d/%%d.png", threads), "--frames", "7", "--view", "torus,timeline");
    }
    unsetenv("SEECUBE_THREADS");
    for (int frame = 0; frame < 7; frame++)
        assert_true(same_file(test_format("t1/%d.png", frame), test_format("t3/%d.png", frame)));
    assert_false(same_file("t1/0.png", "t1/2.png"));
}

static void a_name_is_never_a_format_or_a_command(void **state) {
    (void)state;
    RENDER("%s%n 100%% é$(x)%d.png", "--frames", "2");
    assert_int_equal(access(test_path("%s%n 100% é$(x)1.png"), R_OK), 0);
}

static void a_percent_sign_that_is_no_place_for_a_number_is_part_of_the_name(void **state) {
    (void)state;
    static const char *const names[] = {"at 50%done.png", "100%%.png", "my%20data.png", "5%.png"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        RENDER(names[i], "--at", "50%");
        assert_int_equal(access(test_path(names[i]), R_OK), 0);
    }
    RENDER("words/50%done-%02dx.png", "--frames", "2");
    assert_string_equal(RUN("ls", test_path("words")).out, "50%done-00x.png\n50%done-01x.png\n");
}

#define TRY_FRAMES(name, count)                                                                    \
    SEECUBE("render", burst(), "--size", "401x301", "-o", test_path(name), "--frames", count)

static void a_shorter_sequence_takes_the_place_of_the_whole_earlier_one(void **state) {
    (void)state;
    RENDER("a[*]//f%d.png", "--frames", "11");
    test_write("a[*]/f03.png", "another pattern");
    Outcome shorter = TRY_FRAMES("a[*]//f%d.png", "2");
    assert_contains(shorter.err, "earlier sequence of 11 frames with one of 2");
    assert_string_equal(RUN("env", "LC_ALL=C", "ls", "-A", test_path("a[*]")).out,
                        "f0.png\nf03.png\nf1.png\n");
}

static void a_file_that_only_has_a_frames_name_is_not_deleted(void **state) {
    (void)state;
    RENDER("figures/f2024.png", "--at", "0");
    assert_contains(TRY_FRAMES("figures/f%d.png", "2").err, "f2024.png: it has a frame's name");
    assert_string_equal(RUN("ls", "-A", test_path("figures")).out, "f2024.png\n");
    RENDER("runs/%d", "--frames", "2");
    test_write("runs/2", "no picture");
    assert_int_equal(TRY_FRAMES("runs/%d", "2").status, 1);
    assert_string_equal(test_read(test_path("runs/2"), NULL), "no picture");
}

static void a_sequence_that_fails_leaves_the_earlier_one(void **state) {
    (void)state;
    test_write("parts/0/f.png", "precious");
    Outcome outcome = SEECUBE("render", burst(), "--size", "401x301", "--frames", "2", "-o",
                              test_format("%s/%%d/f.png", test_path("parts")));
    assert_contains(outcome.err, "1/f.png: cannot write");
    assert_string_equal(RUN("ls", "-A", test_path("parts/0")).out, "f.png\n");
    assert_string_equal(test_read(test_path("parts/0/f.png"), NULL), "precious");
}

static void films_hold_every_frame(void **state) {
    (void)state;
    if (RUN("env", "ffprobe", "-version").status != 0)
        skip();
    const char *names[] = {"-a; b.mp4", "film.gif"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        RENDER(names[i], "--frames", "5");
        Outcome probe = RUN("ffprobe", "-v", "error", "-count_frames", "-show_entries",
                            "stream=nb_read_frames", test_path(names[i]));
        assert_contains(probe.out, "nb_read_frames=5\n");
    }
}

static const char *probed(const char *name, const char *entries) {
    return RUN("ffprobe", "-v", "error", "-min_delay", "2", "-show_entries", entries, "-of",
               "csv=p=0", test_path(name))
        .out;
}

/* ffprobe stretches short delays, as viewers do. */
static void a_gif_keeps_its_speed_at_any_frame_rate(void **state) {
    (void)state;
    if (RUN("env", "ffprobe", "-version").status != 0)
        skip();
    const char *const rates[] = {"7", "30", "60", "120"};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        RENDER("speed.gif", "--fps", rates[i], "--frames", rates[i]);
        double seconds = 0;
        char *rest = (char *)probed("speed.gif", "packet=duration_time");
        while (*rest != '\0' && strcmp(rest, "\n") != 0)
            seconds += strtod(rest, &rest);
        assert_true(seconds > 0.975 && seconds < 1.025);
    }
}

static void an_mp4_has_true_colours_to_its_edges(void **state) {
    (void)state;
    if (RUN("env", "ffprobe", "-version").status != 0)
        skip();
    assert_done(SEECUBE("render", burst(), "--size", "161x91", "--colors", "light", "--frames", "2",
                        "-o", test_path("odd.mp4")));
    assert_string_equal(
        RUN("ffprobe", "-v", "error", "-show_entries",
            "stream=width,height,color_range,color_space,color_transfer,color_primaries", "-of",
            "csv=p=0", test_path("odd.mp4"))
            .out,
        "162,92,tv,bt709,iec61966-2-1,bt709\n");
    assert_done(RUN("ffmpeg", "-v", "error", "-i", test_path("odd.mp4"), "-frames:v", "1",
                    test_path("odd.png")));
    Canvas frame = test_read_png(test_path("odd.png"));
    assert_true((canvas_row(&frame, 91)[161] & 0xf0f0f0) == 0xf0f0f0);
    canvas_destroy(&frame);
}

/* A stand-in for ffmpeg sums up the frames that it is sent. */
#define FILM(...)                                                                                  \
    RUN("env", test_format("PATH=%s:%s", test_path("summing"), getenv("PATH")),                    \
        test_program("seecube"), "render", burst(), "--size", "400x300", "--fps", "1", "-o",       \
        test_path("fit.mp4"), __VA_ARGS__)

static void a_film_keeps_to_the_traffic_unless_it_is_given_times(void **state) {
    (void)state;
    const char *sum = test_path("sum");
    RUN("chmod", "+x", test_write("summing/ffmpeg", test_format("#!/bin/sh\ncksum >'%s'\n", sum)));
    assert_done(FILM("--frames", "10"));
    const char *whole = test_read(sum, NULL);
    assert_done(FILM("--zoom-from", "0"));
    assert_string_equal(test_read(sum, NULL), whole);
    assert_done(FILM("--speed", "100ms"));
    assert_string_equal(test_read(sum, NULL), whole);
    Outcome fitted = FILM("--view", "torus");
    assert_int_equal(fitted.status, 0);
    assert_contains(fitted.err, " µs, and so does the film");
    assert_string_not_equal(test_read(sum, NULL), whole);
}

static void a_missing_or_failing_ffmpeg_is_named(void **state) {
    (void)state;
    const char *film = test_write("old.mp4", "precious");
    const char *search = test_format("PATH=%s", test_path("bin"));
    const char *command[] = {"env", search, test_program("seecube"), "render", burst(), "-o",
                             film,  NULL};
    Outcome outcome = test_run(command);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "ffmpeg, which is not installed");

    RUN("chmod", "+x", test_write("bin/ffmpeg", "#!/bin/sh\necho no encoder >&2\nexit 1\n"));
    outcome = test_run(command);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "ffmpeg failed: no encoder");
    assert_string_equal(test_read(film, NULL), "precious");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_span_both_ends_and_miss_no_burst),
        cmocka_unit_test(any_number_of_threads_gives_the_same_bytes),
        cmocka_unit_test(a_name_is_never_a_format_or_a_command),
        cmocka_unit_test(a_percent_sign_that_is_no_place_for_a_number_is_part_of_the_name),
        cmocka_unit_test(a_shorter_sequence_takes_the_place_of_the_whole_earlier_one),
        cmocka_unit_test(a_file_that_only_has_a_frames_name_is_not_deleted),
        cmocka_unit_test(a_sequence_that_fails_leaves_the_earlier_one),
        cmocka_unit_test(films_hold_every_frame),
        cmocka_unit_test(a_gif_keeps_its_speed_at_any_frame_rate),
        cmocka_unit_test(an_mp4_has_true_colours_to_its_edges),
        cmocka_unit_test(a_film_keeps_to_the_traffic_unless_it_is_given_times),
        cmocka_unit_test(a_missing_or_failing_ffmpeg_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
