/* The verdict on a prediction: the worst of its reasons for doubt. */
#include "predict/predictor.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const char *const trust_level_names[TRUST_LEVEL_COUNT] = {"good", "rough", "untrustworthy"};

/* The shares above which a prediction is rough, and untrustworthy. */
typedef struct {
    double rough, untrustworthy;
} TrustLimits;

static const TrustLimits replay_limits = {0.05, 0.20}, call_limits = {0.15, 0.50},
                         unexplained_limits = {0.02, 0.10};

#define MOST_GUESSED_BYTES 0.2

static TrustLevel level_of(double share, TrustLimits limits) {
    return share > limits.untrustworthy ? TRUST_NONE
           : share > limits.rough       ? TRUST_ROUGH
                                        : TRUST_GOOD;
}

/* Adds a sentence. */
static void say(Trust *trust, TrustLevel level, const char *format, ...) PRINTF_LIKE(3, 4);

static void say(Trust *trust, TrustLevel level, const char *format, ...) {
    char sentence[TRUST_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    trust->level = GREATER(trust->level, level);
    text_append(trust->text, sizeof trust->text, " %s", sentence);
}

static double error_of(Nanos replayed, Nanos recorded) {
    return recorded > 0 ? (double)replayed / (double)recorded - 1 : 0;
}

double baseline_error(const Baseline *baseline) {
    return error_of(baseline->replayed, baseline->recorded);
}

ShortText prediction_change(Nanos predicted, Nanos replayed) {
    double change = error_of(predicted, replayed);
    ShortText words = {"about as long as"};
    if (change >= 1)
        snprintf(words.text, sizeof words.text, "%.16s times as long as",
                 number_brief(change + 1).text);
    else if (fabs(change) >= 0.005)
        snprintf(words.text, sizeof words.text, "%.0f%% %s time than", 100 * fabs(change),
                 change > 0 ? "more" : "less");
    return words;
}

static void judge_replay(const Baseline *baseline, Trust *trust) {
    double error = fabs(baseline_error(baseline));
    TrustLevel level = level_of(error, replay_limits);
    if (error < 0.0005)
        say(trust, level, "The replay of the recorded run is within 0.1%% of its duration.");
    else
        say(trust, level, "The replay of the recorded run is %.1f%% too %s.", 100 * error,
            baseline->replayed > baseline->recorded ? "long" : "short");
    if (baseline->fitted)
        say(trust, TRUST_GOOD,
            "The costs of messages were fitted to its calls; before that, it was %.1f%% off.",
            100 * fabs(error_of(baseline->unfitted, baseline->recorded)));
    level = level_of(baseline->call_error, call_limits);
    if (level > TRUST_GOOD)
        say(trust, level, "Single calls are off by %.0f%% of the ranks' time in all.",
            100 * baseline->call_error);
}

static void judge_traffic(const Predictor *self, Trust *trust) {
    const TraceInfo *info = trace_info(self->trace);
    const Program *program = &self->program;
    const ProgramGaps *gaps = &program->gaps;
    double share = program->thread_time > 0 ? gaps->unexplained_time / program->thread_time : 0;
    TrustLevel level = level_of(share, unexplained_limits);
    if (gaps->unmodelled_calls > 0)
        say(trust, TRUST_ROUGH, "The traffic of %s collective or one-sided call%s is missing.",
            number_grouped(gaps->unmodelled_calls).text, number_plural(gaps->unmodelled_calls));
    if (info->health.unmatched_receives > 0)
        say(trust, TRUST_ROUGH, "The sends of %s receive%s are missing.",
            number_grouped(info->health.unmatched_receives).text,
            number_plural(info->health.unmatched_receives));
    if (level > TRUST_GOOD)
        say(trust, level,
            "Waits with missing messages take %.0f%% of the ranks' time, and keep their recorded "
            "length.",
            100 * share);
    if (program_message_count(program) == 0)
        say(trust, TRUST_GOOD, "The trace has no messages, so no network changes anything.");
    else if (info->message_count > 0 && info->health.matched == 0)
        say(trust, TRUST_NONE, "The receives are missing, so no rank waits for a message.");
    else if (info->message_count > 0 && !trace_info_has_sizes(info))
        say(trust, TRUST_NONE, "The sizes of the messages are missing.");
    else if (gaps->guesses_waits)
        say(trust, TRUST_NONE, "The trace does not show when ranks wait, so that is a guess.");
}

static void judge_model(const Predictor *self, const Scenario *scenario, Trust *trust) {
    const ProgramGaps *gaps = &self->program.gaps;
    bool moves = scenario->placement && !scenario->unlimited;
    if (program_message_count(&self->program) == 0)
        return;
    if (self->recorded->on_one_host)
        say(trust, TRUST_ROUGH, "The run was on one host, so it shows nothing of any network.");
    else if (self->recorded->topology_assumed && !scenario->unlimited)
        say(trust, TRUST_ROUGH, "The recorded run's network is assumed; --topology names it.");
    else if (moves && predictor_speed(self, scenario).source == SPEED_ASSUMED)
        say(trust, TRUST_ROUGH, "The link speed is assumed; --bandwidth gives it.");
    if (gaps->guessed_bytes > self->program.bytes * MOST_GUESSED_BYTES)
        say(trust, TRUST_ROUGH,
            "The algorithms of its collectives are a guess; --algorithms names them.");
    if (gaps->has_threads)
        say(trust, TRUST_ROUGH, "The trace does not show when threads wait for one another.");
    if (gaps->has_summed)
        say(trust, TRUST_ROUGH,
            "The messages of large collectives are summed, as suits the recorded placement.");
    if (gaps->released_messages > 0)
        say(trust, TRUST_ROUGH, "It is not clear where the receives of %s message%s were posted.",
            number_grouped(gaps->released_messages).text, number_plural(gaps->released_messages));
}

Trust predictor_trust(const Predictor *predictor, const Scenario *scenario) {
    static const char *const verdicts[TRUST_LEVEL_COUNT] = {"The model fits this run.",
                                                            "This prediction is rough.",
                                                            "This prediction is untrustworthy."};
    Trust reasons = {TRUST_GOOD};
    judge_replay(&predictor->baseline, &reasons);
    judge_traffic(predictor, &reasons);
    judge_model(predictor, scenario, &reasons);
    Trust trust = {reasons.level};
    text_append(trust.text, sizeof trust.text, "%s%s", verdicts[reasons.level], reasons.text);
    return trust;
}
