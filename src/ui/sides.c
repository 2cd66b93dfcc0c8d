#include "ui/sides.h"

size_t side_count(const App *app) {
    return !app->replay ? 0 : app->second.versus ? 2 : 1;
}

const Index *side_index(const App *app, size_t side) {
    return side >= side_count(app) ? NULL
           : side == 0             ? app_index(app)
                                   : versus_index(app->second.versus);
}

AppSide side_get(const App *app, size_t side) {
    const SecondSide *second = &app->second;
    const Index *index = side_index(app, side);
    const char *title = second->versus ? second->versus->titles[side] : app->replay->title;
    if (side == 0)
        return (AppSide){index,       index_model(index), title,          app->sampler,
                         app->events, app->messages,      &app->selection};
    return (AppSide){index,
                     index_model(index),
                     title,
                     second->sampler,
                     second->events,
                     second->messages,
                     &second->selection};
}

SideNames sides_named(const App *app) {
    return side_names(&app->settings->figure, app->replay->title, app->second.versus);
}

size_t side_selected(const App *app) {
    return app->selection.kind == TARGET_NONE && app->second.selection.kind != TARGET_NONE;
}

const char *side_phrase(const App *app, size_t side) {
    return side_count(app) < 2 ? "" : side == 0 ? " on the left" : " on the right";
}

void sides_fill(const App *app, Sheet *sheet, void (*fill)(const AppSide *side, Sheet *sheet)) {
    for (size_t i = 0; i < side_count(app); i++) {
        AppSide side = side_get(app, i);
        size_t first = sheet->count;
        if (side_count(app) > 1)
            sheet_add_side(sheet, i, sides_named(app).sides[i]);
        fill(&side, sheet);
        sheet_give_side(sheet, first, i);
    }
}
