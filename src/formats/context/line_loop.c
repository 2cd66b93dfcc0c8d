#include "formats/context/line_loop.h"

#include "formats/filename.h"

#include <string.h>

enum { LINES_BETWEEN_REPORTS = 1 << 14, LEAST_SIZE_TO_LOOK_AHEAD = 1 << 16 };

typedef struct {
    ReaderContext *reader;
    LineReader *lines;
    bool is_own_file; /* the reader's progress is that of this file */
    uint64_t last_number;
    bool cut_counted; /* the last line was bad and unfinished */
} LineLoop;

static LineLoop open_loop(ReaderContext *reader, const char *path, Error *error) {
    return (LineLoop){reader, reader_open_text(reader, path, error),
                      strcmp(path, reader_source(reader)->path) == 0};
}

static bool close_loop(const LineLoop *loop, bool ok, Error *error) {
    ok = ok && (!lines_truncated(loop->lines) || loop->cut_counted ||
                reader_count_cut_file(loop->reader, loop->last_number, error));
    lines_close(loop->lines);
    return ok;
}

/* Whether reading goes on after a line that is not good. */
static bool skip_line(LineLoop *loop, LineVerdict verdict, const Line *line, Error *error) {
    loop->cut_counted = line->unfinished;
    return verdict == LINE_BAD &&
           reader_bad_record(loop->reader, line->number, line->unfinished, error);
}

static bool report_lines(const LineLoop *loop, uint64_t consumed, Error *error) {
    return reader_progress(loop->reader, loop->is_own_file ? consumed : 0,
                           reader_source(loop->reader)->size, error);
}

static bool parse_lines(LineLoop *loop, LineParser parse, void *context, Error *error) {
    Line line;
    Next next;
    while ((next = lines_next(loop->lines, &line, error)) == NEXT_ITEM) {
        LineVerdict verdict = parse(context, &line, error);
        loop->last_number = line.number;
        if ((verdict != LINE_GOOD && !skip_line(loop, verdict, &line, error)) ||
            (line.number % LINES_BETWEEN_REPORTS == 0 &&
             !report_lines(loop, lines_consumed(loop->lines), error)))
            return false;
        if (reader_has_enough(loop->reader))
            return true;
    }
    return next == NEXT_END;
}

bool reader_read_lines(ReaderContext *reader, const char *path, LineParser parse, void *context,
                       Error *error) {
    LineLoop loop = open_loop(reader, path, error);
    return close_loop(&loop, loop.lines && parse_lines(&loop, parse, context, error), error);
}

static bool parse_runs(LineLoop *loop, Lookahead *ahead, RunParser parse, void *context,
                       Error *error) {
    LineRun run;
    Next next;
    while ((next = lookahead_next(ahead, &run, error)) == NEXT_ITEM) {
        LineVerdict verdict;
        for (size_t at = 0; (verdict = parse(context, &run, &at, error)) != LINE_GOOD; at++) {
            Line line = line_of_run(&run, at);
            if (!skip_line(loop, verdict, &line, error))
                return false;
        }
        loop->last_number = run.first_number + run.count - 1;
        if (!report_lines(loop, run.consumed, error))
            return false;
        if (reader_has_enough(loop->reader))
            return true;
    }
    return next == NEXT_END;
}

bool reader_read_digested(ReaderContext *reader, const char *path, const Digester *digester,
                          RunParser parse, void *context, Error *error) {
    bool uses_thread =
        reader_workers(reader) > 1 && reader_source(reader)->size >= LEAST_SIZE_TO_LOOK_AHEAD;
    LineLoop loop = open_loop(reader, path, error);
    Lookahead *ahead = loop.lines ? lookahead_open(loop.lines, digester, uses_thread, error) : NULL;
    bool ok = ahead && parse_runs(&loop, ahead, parse, context, error);
    lookahead_close(ahead);
    return close_loop(&loop, ok, error);
}

bool reader_read_companion(ReaderContext *reader, const char *path, LineParser parse, void *context,
                           Error *error) {
    LineReader *lines = reader_open_text(reader, path, error);
    if (!lines)
        return false;
    Line line;
    Next next = NEXT_ITEM;
    bool ok = true;
    while (ok && (next = lines_next(lines, &line, error)) == NEXT_ITEM) {
        LineVerdict verdict = parse(context, &line, error);
        if (verdict == LINE_BAD)
            error_locate(error, filename_base(path), line.number);
        ok = verdict == LINE_GOOD ||
             (verdict == LINE_BAD && reader_bad_record(reader, 0, line.unfinished, error));
    }
    lines_close(lines);
    return ok && next == NEXT_END;
}
