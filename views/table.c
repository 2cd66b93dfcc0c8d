#include "views/table.h"

#include "base/memory.h"
#include "text/choice.h"
#include "views/network/fabric_map.h"

extern const ViewKind torus_view;
extern const ViewKind karnaugh_view;
extern const ViewKind cube_view;
extern const ViewKind circle_view;
extern const ViewKind butterfly_view;
extern const ViewKind cycles_view;
extern const ViewKind tree_view;
extern const ViewKind pods_view;
extern const ViewKind groups_view;
extern const ViewKind levels_view;
extern const ViewKind matrix_view;
extern const ViewKind timeline_view;
extern const ViewKind utilization_view;
extern const ViewKind histogram_view;
extern const ViewKind waits_view;

static const ViewKind *const kinds[] = {
    &torus_view,  &karnaugh_view, &cube_view,        &circle_view,    &butterfly_view,
    &cycles_view, &tree_view,     &pods_view,        &groups_view,    &levels_view,
    &matrix_view, &timeline_view, &utilization_view, &histogram_view, &waits_view,
};

size_t view_kind_count(void) {
    return COUNT_OF(kinds);
}

const ViewKind *view_kind_at(size_t position) {
    return kinds[position];
}

const ViewKind *view_kind_find(Span name, Error *error) {
    const char *names[COUNT_OF(kinds)];
    for (size_t i = 0; i < view_kind_count(); i++)
        names[i] = kinds[i]->name;
    size_t chosen = 0;
    return span_choose(name, names, view_kind_count(), "view", &chosen, error) ? kinds[chosen]
                                                                               : NULL;
}

const ViewKind *view_kind_for_part(const Network *network, const NetworkPart *part) {
    Error ignored; /* the name is one of the table's */
    return view_kind_find(span_of(suitable_view_name(network, part)), &ignored);
}

const ViewKind *view_kind_for(const Placement *placement) {
    NetworkPart part;
    Error ignored; /* with no memory, the part is the whole */
    network_part_find(placement, &part, &ignored);
    const ViewKind *kind = view_kind_for_part(placement->network, &part);
    network_part_free(&part);
    return kind;
}

ViewSpec view_spec_automatic(void) {
    ViewSpec view = view_spec_default(&torus_view);
    view.automatic = true;
    return view;
}

bool views_follow_network(ViewSpec *views, size_t count, const Placement *placement) {
    const ViewKind *kind = NULL;
    bool changed = false;
    for (ViewSpec *view = views; view < views + count; view++) {
        if (!view->automatic)
            continue;
        kind = kind ? kind : view_kind_for(placement);
        if (view->kind != kind)
            view->camera = view_spec_default(kind).camera;
        changed |= view->kind != kind;
        view->kind = kind;
    }
    return changed;
}
