#include "report/report.h"

#include "base/memory.h"
#include "base/storage/output.h"
#include "network/fabric.h"
#include "report/findings.h"
#include "report/gallery.h"
#include "report/html.h"
#include "report/outlook.h"

static void write_subtitle(FILE *page, const Analyses *analyses) {
    const Model *model = analyses->model;
    fputs(analyses->info->flags & TRACE_PREDICTED ? "<p><b>Predicted, not a real run</b> · "
                                                  : "<p>",
          page);
    fprintf(page, "%s rank%s · ", number_grouped(analyses->info->rank_count).text,
            number_plural(analyses->info->rank_count));
    html_text(page, model_network_title(model).text);
    if (model->machine != machine_at(0))
        fprintf(page, " · %s", model->machine->title);
    if (model->cut)
        fprintf(page, " · from %s to %s", nanos_brief(model->range.from).text,
                nanos_brief(model->range.to).text);
    if (model->filter_text) {
        fputs(" · only messages where ", page);
        html_element(page, "code", model->filter_text);
    }
    fputs("</p>\n", page);
}

static void write_tiles(FILE *page, const Analyses *analyses) {
    const TopTotals *totals = &analyses->top.totals;
    const Table *table = &analyses->top.tables[TOP_TOTALS];
    fputs("<dl class=\"tiles\">", page);
    html_fact(page, "Duration", TIME_DATUM(totals->duration));
    html_fact(page, "Messages", COUNT_DATUM(totals->messages));
    html_fact(page, "Bytes",
              analyses->info->flags & TRACE_NO_SIZES ? NO_DATUM : BYTES_DATUM(totals->bytes));
    html_fact(page, "Mean flight", table_get(table, 0, "mean_flight"));
    html_fact(page, "Most on one channel", COUNT_DATUM(totals->peak));
    html_fact(page, "Computing", datum_share(analyses->shares[ACTIVITY_COMPUTE], 1));
    fputs("</dl>\n", page);
}

static void write_finding(FILE *page, const char *lead, const char *text, bool is_trouble) {
    fputs(is_trouble ? "<li class=\"trouble\">" : "<li>", page);
    html_element(page, "b", lead);
    fputc(' ', page);
    html_text(page, text);
    fputs("</li>\n", page);
}

static bool write_findings(Gallery *gallery, Error *error) {
    Outlook outlook;
    if (!outlook_make(gallery->analyses, gallery->progress, &outlook, error))
        return false;
    ReportFinding findings[MOST_REPORT_FINDINGS];
    size_t count = findings_write(gallery->analyses, findings);
    fputs("<ul class=\"remarks\">\n", gallery->page);
    for (size_t i = 0; i < count; i++)
        write_finding(gallery->page, findings[i].lead, findings[i].text, findings[i].is_trouble);
    if (outlook.network[0])
        write_finding(gallery->page, "What a faster network would gain.", outlook.network, false);
    if (outlook.placement[0])
        write_finding(gallery->page, "What a better placement would gain.", outlook.placement,
                      false);
    fputs("</ul>\n", gallery->page);
    html_table(gallery->page, &gallery->analyses->waits.tables[WAITS_CYCLES], NULL);
    html_table(gallery->page, &gallery->analyses->waits.tables[WAITS_BLOCKED], NULL);
    return true;
}

static bool write_traffic(Gallery *gallery, Error *error) {
    const Table *tables = gallery->analyses->top.tables;
    FILE *page = gallery->page;
    if (gallery->analyses->top.totals.channels_used == 0) {
        fputs("<p>No message crosses a channel.</p>\n", page);
        return true;
    }
    fprintf(page, "<p>A channel is one direction of a link between two %s. ",
            network_is_fabric(gallery->analyses->model->placement.network)
                ? "switches, or between a host and a switch"
                : "nodes");
    fputs("A message is in flight on "
          "its route while its bytes move, and not while it is held for its receive or lies in a "
          "queue. Messages on one channel at once must "
          "share it or take turns.</p>\n",
          page);
    html_table(page, &tables[TOP_LEVELS], "hottest_utilization");
    if (!gallery_moments(gallery, error))
        return false;
    html_table(page, &tables[TOP_MOMENTS], "in_flight");
    Table first = tables[TOP_MESSAGES];
    first.row_count = 0;
    while (table_get(&tables[TOP_MESSAGES], first.row_count, "moment").whole == 1)
        first.row_count++;
    first.omitted = (size_t)table_get(&tables[TOP_MOMENTS], 0, "in_flight").whole - first.row_count;
    html_table(page, &first, "flight_time");
    html_table(page, &tables[TOP_TOTALS], NULL);
    return true;
}

static bool write_rankings(Gallery *gallery, Error *error) {
    const Table *tables = gallery->analyses->top.tables;
    if (!gallery_totals(gallery, error))
        return false;
    html_table(gallery->page, &tables[TOP_CHANNELS], "flight_time");
    html_table(gallery->page, &tables[TOP_HOSTS], "out_bytes");
    html_table(gallery->page, &tables[TOP_PAIRS], "bytes");
    html_table(gallery->page, &tables[TOP_NODES], "wait_time");
    html_table(gallery->page, &tables[TOP_RANKS], "wait_time");
    html_table(gallery->page, &tables[TOP_MISSING], "share");
    if (gallery->analyses->top.totals.channels_used > 0)
        html_table(gallery->page, &tables[TOP_DIMENSIONS], "flight_time");
    return true;
}

static void write_shares(const Gallery *gallery) {
    const double *shares = gallery->analyses->shares;
    FILE *page = gallery->page;
    Rgb colors[ACTIVITY_COUNT];
    fputs("<div class=\"shares\">", page);
    for (size_t i = 0; i < ACTIVITY_COUNT; i++) {
        colors[i] = gallery_activity_color(gallery, (Activity)i);
        fprintf(page, "<i style=\"flex:%d;background:#%06x\"></i>", (int)(shares[i] * 10000),
                colors[i] & 0xffffff);
    }
    fputs("</div><p class=\"key\">", page);
    for (size_t i = 0; i < ACTIVITY_COUNT; i++) {
        ShortText buffer;
        if (shares[i] == 0)
            continue;
        fprintf(page, "<span><i style=\"background:#%06x\"></i>%s ", colors[i] & 0xffffff,
                activity_phrases[i]);
        html_text(page, datum_brief(datum_share(shares[i], 1), &buffer));
        fputs("</span>", page);
    }
    fputs("</p>\n", page);
    char set_apart[RUN_SPAN_TEXT_SIZE];
    run_span_describe(&gallery->analyses->waits.span, set_apart);
    if (set_apart[0])
        html_element(page, "p", set_apart);
}

static bool write_waits(Gallery *gallery, Error *error) {
    const Table *tables = gallery->analyses->waits.tables;
    FILE *page = gallery->page;
    write_shares(gallery);
    if (!gallery_timeline(gallery, error))
        return false;
    html_table(page, &tables[WAITS_KINDS], "time");
    html_table(page, &tables[WAITS_CAUSES], "time");
    html_table(page, &tables[WAITS_PATH], "time");
    fputs("<div class=\"beside\">", page);
    html_table(page, &tables[WAITS_PATH_NODES], "time");
    html_table(page, &tables[WAITS_PATH_REGIONS], "time");
    fputs("</div>\n", page);
    return true;
}

static bool write_profile(Gallery *gallery, Error *error) {
    (void)error;
    for (size_t i = 0; i < PROFILE_TABLE_COUNT; i++)
        html_table(gallery->page, &gallery->analyses->profile.tables[i],
                   i == PROFILE_SITES ? "time" : "exclusive");
    return true;
}

static bool write_health(Gallery *gallery, Error *error) {
    (void)error;
    const Health *health = &gallery->analyses->info->health;
    FILE *page = gallery->page;
    fputs("<dl class=\"tiles\">", page);
    html_fact(page, "Events", COUNT_DATUM(gallery->analyses->info->event_count));
    html_fact(page, "Matched messages", COUNT_DATUM(health->matched));
    html_fact(page, "Never received", COUNT_DATUM(health->unmatched_sends));
    html_fact(page, "Never sent", COUNT_DATUM(health->unmatched_receives));
    html_fact(page, "Backwards, as read", COUNT_DATUM(health->reversed_before));
    html_fact(page, "Backwards, as shown", COUNT_DATUM(health->reversed_after));
    fputs("</dl>\n<ul class=\"remarks\">\n", page);
    for (size_t i = 0; i < health->finding_count; i++) {
        bool warns = health->findings[i].severity == FINDING_WARNING;
        write_finding(page, warns ? "Warning." : "Note.", health->findings[i].text, warns);
    }
    fprintf(page, "</ul>\n%s",
            health->finding_count ? "" : "<p>Nothing was found wrong with the trace.</p>\n");
    return true;
}

static const struct {
    const char *anchor, *title;
    bool (*write)(Gallery *gallery, Error *error);
} sections[] = {
    {"findings", "Findings", write_findings},   {"contention", "Channels", write_traffic},
    {"waits", "Time and waiting", write_waits}, {"rankings", "Rankings", write_rankings},
    {"profile", "Profile", write_profile},      {"health", "Health", write_health},
};

static void write_head(FILE *page, const char *title, const Analyses *analyses) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
          page);
    html_text(page, title);
    fputs(" · Seecube report</title>\n", page);
    html_style(page);
    fputs("</head><body>\n<header><p>Seecube report</p>", page);
    html_element(page, "h1", title);
    write_subtitle(page, analyses);
    write_tiles(page, analyses);
    fputs("<nav>", page);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        fprintf(page, "<a href=\"#%s\">%s</a>", sections[i].anchor, sections[i].title);
    fputs("</nav></header>\n<main>\n", page);
}

static bool write_page(Gallery *gallery, Error *error) {
    const Analyses *analyses = gallery->analyses;
    FILE *page = gallery->page;
    write_head(page, gallery->title, analyses);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        fprintf(page, "<section id=\"%s\"><h2>%s</h2>\n", sections[i].anchor, sections[i].title);
        if (!sections[i].write(gallery, error))
            return false;
        fputs("</section>\n", page);
    }
    char inferred[256];
    model_describe_inferences(analyses->model, analyses->info, inferred, sizeof inferred);
    fprintf(page, "</main>\n<footer>Seecube %s · node events %s; %s</footer>\n</body></html>\n",
            SEECUBE_VERSION, analyses->info->flags & TRACE_PREDICTED ? "predicted" : "observed",
            inferred);
    return true;
}

bool report_save(const ReportRequest *request, const char *path, const Progress *progress,
                 Error *error) {
    Output *output = output_open(path, error);
    if (!output)
        return false;
    Analyses analyses;
    Gallery gallery = {request->title, request->settings, &analyses, progress,
                       output_stream(output)};
    bool ok = analyses_make(request->index, request->limit, progress, &analyses, error) &&
              gallery_open(&gallery, error) && write_page(&gallery, error);
    gallery_close(&gallery);
    analyses_free(&analyses);
    if (ok)
        return output_commit(output, error);
    output_discard(output);
    return false;
}
