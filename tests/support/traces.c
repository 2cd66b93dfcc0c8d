#include "support/support.h"

#include "support/traces.h"

Replay *test_replay_path(const char *path, const char *const *options) {
    Error error;
    Settings settings;
    assert_ok(settings_init(&settings, &error), error);
    for (; options && options[0]; options += 2)
        assert_ok(settings_set(&settings, options[0], options[1], &error), error);
    Replay *replay = replay_open((InputPaths){&path, 1}, &settings, NULL, &error);
    settings_free(&settings);
    assert_ok(replay, error);
    return replay;
}

Replay *test_replay(const char *table, const char *const *options) {
    return test_replay_path(test_write(".replay/trace.csv", table), options);
}
