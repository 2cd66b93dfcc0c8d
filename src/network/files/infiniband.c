#include "network/files/infiniband.h"

#include "base/memory.h"
#include "network/fabric.h"
#include "network/files/name_map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_PORT = 254 };

#define NO_POSITION UINT32_MAX

/* A switch, an adapter or a router. */
typedef struct {
    char type; /* 'S', 'H' or 'R' */
    uint64_t guid, line;
    char *description;
    const char *given_name; /* from the map of names */
    uint32_t vertex;        /* NO_POSITION if it is left out */
} Device;

/* One end of a cable, as a line gives it. */
typedef struct {
    char type;
    uint64_t guid, port_guid;
    unsigned port, lid;
    Span description;
} PortText;

typedef struct {
    Wiring *wiring;
    NameMap names;
    bool names_used;
    uint64_t line;
    Device *devices;
    size_t device_count, device_capacity;
    WiringCable *cables; /* their ends are positions in `devices` */
    size_t cable_count, cable_capacity;
    Map by_guid;   /* 1 + a device's position */
    Map by_port;   /* 1 + a cable's position */
    PortText open; /* the device whose ports follow */
} Discovery;

static bool find_device(Discovery *found, const PortText *text, uint32_t *position, Error *error) {
    uint64_t *slot = map_insert(&found->by_guid, text->guid, error);
    if (!slot)
        return false;
    if (*slot == 0) {
        if (!fabric_check_size(found->device_count / 2, 0, 0, error) ||
            !ARRAY_RESERVE(found->devices, found->device_capacity, found->device_count + 1, error))
            return false;
        found->devices[found->device_count++] = (Device){text->type, text->guid, found->line};
        *slot = found->device_count;
    }
    *position = (uint32_t)(*slot - 1);
    Device *device = &found->devices[*position];
    if (device->type != text->type)
        return FAIL(error,
                    "the GUID 0x%016" PRIx64 " is of another kind of device on line %" PRIu64,
                    text->guid, device->line);
    if (!device->given_name)
        device->given_name = name_map_find(&found->names, text->guid);
    if (!device->given_name && text->port_guid)
        device->given_name = name_map_find(&found->names, text->port_guid);
    found->names_used |= device->given_name != NULL;
    Span description = span_trim(text->description);
    if (device->description || description.length == 0)
        return true;
    device->description = memory_copy_text(description.start, description.length, error);
    return device->description != NULL;
}

/* A cable is listed from both its ends, and the two must agree. */
static bool add_cable(Discovery *found, const PortText ends[2], double bandwidth, Error *error) {
    WiringCable cable = {.bandwidth = bandwidth};
    uint64_t keys[2], known[2];
    for (size_t end = 0; end < 2; end++) {
        if (ends[end].port < 1 || ends[end].port > MOST_PORT || ends[end].lid > UINT16_MAX)
            return FAIL(error, "a port must be from 1 to %d, and a LID at most 65535", MOST_PORT);
        if (!find_device(found, &ends[end], &cable.ends[end], error))
            return false;
        cable.ports[end] = (uint8_t)ends[end].port;
        cable.lids[end] = (uint16_t)ends[end].lid;
        keys[end] = (uint64_t)cable.ends[end] << 8 | cable.ports[end];
        const uint64_t *slot = map_find(&found->by_port, keys[end]);
        known[end] = slot ? *slot : 0;
    }
    if (known[0] != known[1])
        return FAIL(error, "port %u of 0x%016" PRIx64 " already has a cable to somewhere else",
                    ends[!known[0]].port, ends[!known[0]].guid);
    if (known[0]) {
        WiringCable *first = &found->cables[known[0] - 1];
        bool turned = first->ends[0] != cable.ends[0];
        for (size_t end = 0; end < 2; end++)
            if (cable.lids[end])
                first->lids[end ^ turned] = cable.lids[end];
        return true;
    }
    if (!fabric_check_size(0, 0, found->cable_count + 1, error) ||
        !ARRAY_RESERVE(found->cables, found->cable_capacity, found->cable_count + 1, error))
        return false;
    found->cables[found->cable_count++] = cable;
    return map_put(&found->by_port, keys[0], found->cable_count, error) &&
           map_put(&found->by_port, keys[1], found->cable_count, error);
}

/* Each of these moves `*at` past blanks, and then past what it reads. */

static bool take_text(const char **at, const char *text) {
    *at += strspn(*at, " \t");
    bool is_there = strncmp(*at, text, strlen(text)) == 0;
    *at += is_there ? strlen(text) : 0;
    return is_there;
}

static bool take_number(const char **at, unsigned *value) {
    *at += strspn(*at, " \t");
    size_t digits = strspn(*at, "0123456789");
    for (*value = 0; ascii_is_digit(**at); ++*at)
        *value = *value * 10 + (unsigned)(**at - '0');
    return digits > 0 && digits < 10;
}

static Span take_until(const char **at, const char *stops) {
    *at += strspn(*at, " \t");
    Span word = {*at, strcspn(*at, stops)};
    *at += word.length;
    return word;
}

/* The data rate of "4xQDR" or "4x QDR" in bytes a second, after line coding. 0 if it is unknown. */
static double take_speed(const char **at) {
    static const struct {
        const char *name;
        double gigabits; /* of one lane */
    } rates[] = {{"SDR", 2},  {"DDR", 4},  {"QDR", 8},   {"FDR10", 10}, {"FDR", 14.0625 * 64 / 66},
                 {"EDR", 25}, {"HDR", 50}, {"NDR", 100}, {"XDR", 200}};
    unsigned lanes;
    if (!take_number(at, &lanes) || !take_text(at, "x") || lanes > 16)
        return 0;
    Span name = take_until(at, " \t");
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (span_is(name, rates[i].name))
            return lanes * rates[i].gigabits * 1e9 / 8;
    return 0;
}

/* "S-0008f10500200b50", with its quotes. */
static bool take_device(const char **at, PortText *port) {
    if (!take_text(at, "\""))
        return false;
    Span id = take_until(at, "\"");
    port->type = id.start[0];
    return id.length > 2 && id.start[1] == '-' && guid_parse(id, &port->guid) &&
           take_text(at, "\"");
}

/* [1], perhaps with [ext 3] and (3048c749cd0001) after it. */
static bool take_port(const char **at, PortText *port) {
    if (!take_text(at, "[") || !take_number(at, &port->port) || !take_text(at, "]"))
        return false;
    if (take_text(at, "[")) {
        take_until(at, "]");
        take_text(at, "]");
    }
    if (!take_text(at, "("))
        return true;
    char guid[24];
    Span digits = take_until(at, ")");
    snprintf(guid, sizeof guid, "0x%.*s", SPAN_SHOWN(digits));
    return guid_parse(span_of(guid), &port->port_guid) && take_text(at, ")");
}

/* From the first quote to the last, since a description may hold any character. */
static Span take_description(const char **at) {
    const char *open = strchr(*at, '"'), *close = strrchr(*at, '"');
    if (open == close)
        return span_of("");
    *at = close + 1;
    return (Span){open + 1, (size_t)(close - open - 1)};
}

/* Switch 36 "S-0008f10500200b50"  # "leaf6" base port 0 lid 9 lmc 0 */
static bool parse_heading(const char *at, PortText *device) {
    unsigned ports;
    if (!(take_text(&at, "Switch") || take_text(&at, "Ca") || take_text(&at, "Hca") ||
          take_text(&at, "Rt")) ||
        !take_number(&at, &ports) || !take_device(&at, device))
        return false;
    device->description = take_description(&at);
    return true;
}

/* [1](10003d) "S-200005"[1]  # lid 39 lmc 0 "leaf6" lid 9 4xSDR */
static bool parse_port_line(const char *at, PortText ends[2], double *bandwidth) {
    if (!take_port(&at, &ends[0]) || !take_device(&at, &ends[1]) || !take_port(&at, &ends[1]))
        return false;
    if (take_text(&at, "#") && take_text(&at, "lid"))
        take_number(&at, &ends[0].lid);
    ends[1].description = take_description(&at);
    if (take_text(&at, "lid") && take_number(&at, &ends[1].lid))
        *bandwidth = take_speed(&at);
    return true;
}

/* With -p: CA 44 1 0x0000000000100047 */
static bool take_listed_port(const char **at, PortText *port) {
    *port = (PortText){take_text(at, "SW")   ? 'S'
                       : take_text(at, "CA") ? 'H'
                       : take_text(at, "RT") ? 'R'
                                             : '\0'};
    return port->type && take_number(at, &port->lid) && take_number(at, &port->port) &&
           guid_parse(take_until(at, " \t"), &port->guid);
}

/* The rest of such a line: 4x SDR - SW 9 6 0x0000000000200005 ( 'node32 HCA-1' - 'leaf6' ) */
static bool read_listed_cable(Discovery *found, const char *at, PortText ends[2], Error *error) {
    const char *open = strchr(at, '\''), *close = strrchr(at, '\''), *dash = strstr(at, " - ");
    if (open == close)
        return FAIL(error, "the line is cut short: it has no names");
    ends[0].description = (Span){open + 1, (size_t)(close - open - 1)};
    uint32_t unconnected;
    if (!dash || dash > open)
        return find_device(found, &ends[0], &unconnected, error);
    const char *middle = strstr(open + 1, "' - '");
    dash += strlen(" - ");
    if (!take_listed_port(&dash, &ends[1]) || !middle || middle + 5 > close)
        return FAIL(error, "cannot read the far end of this cable");
    ends[0].description.length = (size_t)(middle - open - 1);
    ends[1].description = (Span){middle + 5, (size_t)(close - middle - 5)};
    return add_cable(found, ends, take_speed(&at), error);
}

bool infiniband_recognizes(Span line) {
    PortText port;
    return parse_heading(line.start, &port) || take_listed_port(&line.start, &port);
}

/* Other lines are comments, vendors' numbers, and reports of progress. */
static bool read_line(Discovery *found, const char *line, Error *error) {
    PortText ends[2] = {{0}};
    const char *at = line;
    uint32_t position;
    if (parse_heading(line, &ends[0])) {
        found->open = (PortText){ends[0].type, ends[0].guid};
        return find_device(found, &ends[0], &position, error);
    }
    if (take_listed_port(&at, &ends[0]))
        return read_listed_cable(found, at, ends, error);
    Span first = take_until(&(const char *){line}, " \t");
    if (ends[0].type || span_is(first, "Switch") || span_is(first, "Ca"))
        return FAIL(error, "cannot read the ports and the GUID of this device");
    if (first.start[0] != '[')
        return true;
    if (!found->open.type)
        return FAIL(error, "this port follows no Switch or Ca line");
    ends[0] = found->open;
    double bandwidth = 0;
    if (!parse_port_line(line, ends, &bandwidth))
        return FAIL(error, "cannot read this port; ibnetdiscover writes [PORT] \"S-GUID\"[PORT]");
    return add_cable(found, ends, bandwidth, error);
}

/* The first word of an adapter's description, unless that is its maker's or a system's default. */
static Span host_of(const Device *device) {
    static const char *const makers[] = {
        "Mellanox Technologies", "ConnectX", "BlueField", "InfiniHost", "QLogic ",
        "Infiniband HCA"};
    static const char *const defaults[] = {"localhost", "localhost.localdomain", "ubuntu", "(none)",
                                           "@"};
    static const char *const adapters[] = {"HCA-", "mlx4_", "mlx5_", "hfi1_"};
    Span rest = span_of(device->given_name ? device->given_name : device->description), host;
    const char *text = rest.start;
    if (!span_next_word(&rest, &host))
        return span_of("");
    if (device->given_name)
        return host;
    bool is_default = false, names_adapter = false;
    for (size_t i = 0; i < COUNT_OF(adapters); i++) {
        is_default |= span_starts_with(host, adapters[i]);
        names_adapter |= span_starts_with(span_trim(rest), adapters[i]);
    }
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        is_default |= !names_adapter && strstr(text, makers[i]);
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        is_default |= span_is(host, defaults[i]);
    return is_default ? span_of("") : host;
}

/* A managed switch is described as "MF0;NAME:MODEL/U1", or "MF0;NAME:MODEL/L01/U1" for one chip of
 * a director. Those give "NAME" and "NAME/L01". */
static VertexName switch_name(const Device *device) {
    VertexName name = {""};
    const char *text = device->given_name ? device->given_name : device->description;
    const char *colon = text && strncmp(text, "MF0;", 4) == 0 ? strchr(text, ':') : NULL;
    if (colon) {
        Span chip = span_of(strchr(colon, '/'));
        span_take_ending(&chip, "/U1");
        text_append(name.text, sizeof name.text, "%.*s%.*s", (int)(colon - text - 4), text + 4,
                    (int)chip.length, chip.length ? chip.start : "");
    } else if (text) {
        text_append(name.text, sizeof name.text, "%s", text);
    }
    return name;
}

static uint64_t name_key(const VertexName *name) {
    return XXH3_64bits(name->text, strlen(name->text));
}

/* `uses` counts the switches of each name. A device with no name of its own goes by its GUID. */
static bool add_vertex(Wiring *wiring, Device *device, const Map *uses, Error *error) {
    bool is_switch = device->type == 'S';
    bool aggregates =
        !is_switch && device->description && strstr(device->description, "Aggregation Node");
    wiring->listed.adapters += device->type == 'H';
    wiring->listed.aggregation_nodes += aggregates;
    device->vertex = NO_POSITION;
    if (aggregates || device->type == 'R')
        return true;
    VertexName own = switch_name(device);
    Span name = is_switch ? span_of(own.text) : host_of(device);
    bool nameless = name.length == 0 || (is_switch && *map_find(uses, name_key(&own)) > 1);
    if (nameless) {
        snprintf(own.text, sizeof own.text, "%c-%016" PRIx64, device->type, device->guid);
        name = span_of(own.text);
        wiring->listed.nameless_adapters += !is_switch;
    }
    if (!wiring_vertex(wiring, name, is_switch, device->line, &device->vertex, error)) {
        error_locate(error, wiring->path, device->line);
        return false;
    }
    wiring->vertices[device->vertex].nameless = nameless;
    wiring->vertices[device->vertex].guid = device->guid;
    return true;
}

static bool fill_wiring(Discovery *found, Error *error) {
    Map uses = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < found->device_count; i++) {
        VertexName name = switch_name(&found->devices[i]);
        uint64_t *count = map_insert(&uses, name_key(&name), error);
        ok = count != NULL;
        if (ok)
            *count += found->devices[i].type == 'S';
    }
    for (size_t i = 0; ok && i < found->device_count; i++)
        ok = add_vertex(found->wiring, &found->devices[i], &uses, error);
    map_free(&uses);
    found->wiring->listed.cables = (uint32_t)found->cable_count;
    for (size_t i = 0; ok && i < found->cable_count; i++) {
        WiringCable cable = found->cables[i];
        for (size_t end = 0; end < 2; end++)
            cable.ends[end] = found->devices[cable.ends[end]].vertex;
        if (cable.ends[0] != NO_POSITION && cable.ends[1] != NO_POSITION &&
            cable.ends[0] != cable.ends[1])
            ok = wiring_add_cable(found->wiring, cable, error);
    }
    return ok;
}

bool infiniband_read(Wiring *wiring, LineReader *lines, const char *host_names, Error *error) {
    Discovery found = {wiring};
    wiring->format = WIRING_INFINIBAND;
    wiring->sort_by_name = true;
    Next next =
        !host_names || name_map_read(&found.names, host_names, error) ? NEXT_ITEM : NEXT_FAILED;
    for (Line line; next == NEXT_ITEM && (next = lines_next(lines, &line, error)) == NEXT_ITEM;) {
        found.line = line.number;
        if (!read_line(&found, line.text.start, error)) {
            error_locate(error, wiring->path, line.number);
            next = NEXT_FAILED;
        }
    }
    bool ok = next == NEXT_END &&
              (!host_names || found.names_used ||
               FAIL_AT(error, host_names, 0, "none of its GUIDs is in %s", wiring->path)) &&
              fill_wiring(&found, error);
    for (size_t i = 0; i < found.device_count; i++)
        free(found.devices[i].description);
    free(found.devices);
    free(found.cables);
    map_free(&found.by_guid);
    map_free(&found.by_port);
    name_map_free(&found.names);
    return ok;
}
