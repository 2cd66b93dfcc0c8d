#include "network/files/network_file.h"

#include "base/memory.h"
#include "network/files/forwarding_file.h"
#include "network/files/infiniband.h"
#include "network/files/link_table.h"
#include "network/files/site.h"
#include "network/files/slurm_yaml.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 256 << 20, MOST_UNKNOWN_LINES = 1000 };

typedef enum { TEXT_UNKNOWN, TEXT_SLURM, TEXT_YAML, TEXT_INFINIBAND, TEXT_TABLE } TextKind;

/* The file is held in memory, so that a pipe need not be read twice. */
typedef struct {
    TextKind kind;
    char *bytes;
    size_t length, capacity;
    uint64_t unknown_lines, first_unknown;
} NetworkText;

static bool fail_unknown(const NetworkText *text, const char *path, Error *error) {
    return FAIL_AT(error, path, text->first_unknown,
                   "this is not a network: give Slurm's topology.conf or topology.yaml, what "
                   "ibnetdiscover prints, or a table of links with the header from,to");
}

static bool recognize(NetworkText *text, const char *path, const Line *line, Error *error) {
    Span trimmed = span_trim(line->text);
    if (trimmed.length == 0 || trimmed.start[0] == '#' || span_starts_with(trimmed, "DR path"))
        return true;
    if (forwarding_file_recognizes(trimmed))
        return FAIL_AT(error, path, line->number,
                       "these are forwarding tables: give them to --routes, and what ibnetdiscover "
                       "prints to --topology");
    text->kind = slurm_recognizes(trimmed)           ? TEXT_SLURM
                 : slurm_yaml_recognizes(trimmed)    ? TEXT_YAML
                 : infiniband_recognizes(line->text) ? TEXT_INFINIBAND
                 : link_table_recognizes(line->text) ? TEXT_TABLE
                                                     : TEXT_UNKNOWN;
    if (text->unknown_lines++ == 0)
        text->first_unknown = line->number;
    return text->unknown_lines < MOST_UNKNOWN_LINES || fail_unknown(text, path, error);
}

static bool load_text(NetworkText *text, LineReader *lines, Error *error) {
    const char *path = lines_path(lines);
    Line line = {0};
    uint64_t last = 0;
    Next next;
    while ((next = lines_next(lines, &line, error)) == NEXT_ITEM) {
        last = line.number;
        size_t length = text->length + line.text.length + 1;
        if (length > MOST_BYTES)
            return FAIL_AT(error, path, last, "a network's file has at most 256 MiB");
        if ((text->kind == TEXT_UNKNOWN && !recognize(text, path, &line, error)) ||
            !ARRAY_RESERVE(text->bytes, text->capacity, length, error))
            return false;
        memcpy(text->bytes + text->length, line.text.start, line.text.length);
        text->bytes[length - 1] = '\n';
        text->length = length;
    }
    if (next == NEXT_END && lines_truncated(lines))
        return FAIL_AT(error, path, last, "the compressed data is cut short");
    return next == NEXT_END && (text->kind != TEXT_UNKNOWN || fail_unknown(text, path, error));
}

static bool parse_text(const NetworkText *text, const NetworkFiles *files, Wiring *wiring,
                       Error *error) {
    if (text->kind != TEXT_INFINIBAND && (files->routes || files->host_names))
        return FAIL_USAGE(error, "--%s needs what ibnetdiscover prints, and %s is not that",
                          files->routes ? "routes" : "host-names", files->path);
    LineReader *lines = lines_open_memory(files->path, text->bytes, text->length, error);
    if (!lines)
        return false;
    bool ok;
    if (text->kind == TEXT_INFINIBAND) {
        ok = infiniband_read(wiring, lines, files->host_names, error);
    } else if (text->kind == TEXT_TABLE) {
        ok = link_table_read(wiring, lines, files->hosts, files->host_count, error);
    } else {
        SlurmReader reader = {wiring};
        ok = (text->kind == TEXT_YAML
                  ? slurm_yaml_read(&reader, (Span){text->bytes, text->length}, error)
                  : slurm_read(&reader, lines, error)) &&
             slurm_finish(&reader, files->for_run, error);
        slurm_free(&reader);
    }
    lines_close(lines);
    return ok;
}

static bool add_site(Network *network, const Wiring *wiring, const char *routes, Error *error) {
    ClusterSite site = {wiring->format, wiring->listed};
    if (wiring->format == WIRING_INFINIBAND) {
        site.ports = memory_new(network->channel_count, 1, error);
        if (!site.ports)
            return false;
        for (ChannelId channel = 0; channel < network->channel_count; channel++)
            site.ports[channel] = wiring->cables[channel / 2].ports[channel % 2];
    }
    site.tables = routes ? forwarding_new(network, error) : NULL;
    if (routes && (!site.tables || !forwarding_file_read(site.tables, wiring, routes, error))) {
        forwarding_free(site.tables);
        free(site.ports);
        return false;
    }
    if (site_attach(network, site, error))
        return true;
    error_locate(error, wiring->path, 0);
    return false;
}

Network *network_file_read(const NetworkFiles *files, Error *error) {
    LineReader *lines = lines_open(files->path, error);
    if (!lines)
        return NULL;
    NetworkText text = {0};
    Wiring wiring = {files->path};
    bool ok = load_text(&text, lines, error) && parse_text(&text, files, &wiring, error);
    lines_close(lines);
    free(text.bytes);
    Network *network = ok ? wiring_finish(&wiring, error) : NULL;
    if (ok && !network)
        error_locate(error, files->path, 0);
    if (network && !add_site(network, &wiring, files->routes, error)) {
        network_release(network);
        network = NULL;
    }
    wiring_free(&wiring);
    return network;
}
