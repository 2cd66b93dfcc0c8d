#include "flight/describe.h"

#include "network/bandwidth.h"

#define SAY(words, ...) text_append((words).text, sizeof(words).text, __VA_ARGS__)

const char *const end_basis_phrases[END_BASIS_COUNT] = {
    [END_ARRIVAL] = "at an arrival",
    [END_RECEIVE] = "at a blocked receive",
    [END_SEND] = "at a blocked send",
    [END_INFERRED] = "from the link speed",
};

static void add_contradiction(BasisText *words, const FlightBasis *basis) {
    if (basis->needed_bandwidth > 0)
        SAY(*words, ", but the arrivals need at least %s",
            bandwidth_brief(basis->needed_bandwidth).text);
}

BasisText describe_link_speed(const FlightBasis *basis, const Model *model) {
    BasisText words = {""};
    SAY(words, "%s, ", bandwidth_brief(basis->speed.bandwidth).text);
    if (basis->speed.source == SPEED_GIVEN)
        SAY(words, "as given");
    else if (basis->speed.source == SPEED_NETWORK)
        SAY(words, "from the network's file");
    else if (basis->speed.source == SPEED_MACHINE)
        SAY(words, "that of the %s", model->machine->title);
    else if (basis->speed.source == SPEED_ESTIMATED)
        SAY(words, "estimated from %s",
            model->on_one_host ? "messages within one host" : "the trace");
    else
        SAY(words, "assumed%s", model->model_flights ? "" : ", since the trace does not show it");
    add_contradiction(&words, basis);
    if (model->placement.network->capacities) {
        CapacityRange range = link_capacities(model->placement.network);
        SAY(words, "; links run from %s to %s",
            bandwidth_brief(basis->speed.bandwidth * range.least).text,
            bandwidth_brief(basis->speed.bandwidth * range.most).text);
    }
    return words;
}

BasisText describe_flights(const FlightBasis *basis) {
    BasisText words = {""};
    uint64_t observed = flight_ends_observed(basis), all = observed + basis->ends[END_INFERRED];
    if (all > 0 && (observed == 0 || observed == all))
        SAY(words, "%s flight ends observed; ", observed ? "all" : "no");
    else if (all > 0)
        SAY(words, "%s of %s flight ends observed; ", number_grouped(observed).text,
            number_grouped(all).text);
    SAY(words, "link speed %s (%s)", bandwidth_brief(basis->speed.bandwidth).text,
        speed_source_names[basis->speed.source]);
    add_contradiction(&words, basis);
    return words;
}

BasisText describe_flight_ends(const FlightBasis *basis) {
    BasisText words = {""};
    uint64_t observed = flight_ends_observed(basis), all = observed + basis->ends[END_INFERRED];
    if (observed == 0 || observed == all)
        SAY(words, "%s", observed ? "all observed" : "none observed");
    else
        SAY(words, "%s of %s observed", number_grouped(observed).text, number_grouped(all).text);
    for (size_t i = 0, listed = 0; i < END_INFERRED; i++) {
        if (basis->ends[i] == 0)
            continue;
        SAY(words, "%s%s %s", listed ? ", " : " (",
            basis->ends[i] == observed ? "each" : number_grouped(basis->ends[i]).text,
            end_basis_phrases[i]);
        listed += basis->ends[i];
        SAY(words, "%s", listed == observed ? ")" : "");
    }
    return words;
}
