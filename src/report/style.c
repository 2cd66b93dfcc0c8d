#include "report/html.h"

#include "base/memory.h"

static const char *const rules[] = {
    ":root{--ink:#1a1e27;--faint:#5c6576;--rule:#dde1e9;--panel:#f3f5f8;--calm:#2f6db5;--hot:#"
    "c8402a}",
    "*{box-sizing:border-box;print-color-adjust:exact;-webkit-print-color-adjust:exact}",
    "body{max-width:1040px;margin:0 auto;padding:40px 24px;background:#fff;color:var(--ink);"
    "font:16px/1.5 system-ui,'Segoe UI',Roboto,'Noto Sans','DejaVu Sans',sans-serif}",
    "h1{margin:0;font-size:34px;line-height:1.2}",
    "h2{margin:48px 0 12px;padding-bottom:6px;border-bottom:2px solid var(--ink);font-size:22px}",
    "h3{margin:0 0 4px;font-size:16px}",
    "h1,li,p,td.text{overflow-wrap:anywhere}",
    "p,figcaption,dt,footer{color:var(--faint)}",
    "header p{margin:4px 0}",
    "nav{display:flex;flex-wrap:wrap;gap:4px 20px;margin-top:14px;font-size:14px}",
    "a{color:var(--calm);text-decoration:none}",
    "dl,dd{margin:0}",
    ".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(130px,1fr));gap:10px;margin-"
    "top:22px}",
    ".tiles div{padding:10px 14px;border-radius:8px;background:var(--panel)}",
    ".tiles dt{font-size:12px}",
    ".tiles dd{font-size:22px;font-weight:600;white-space:nowrap}",
    ".remarks{margin:0;padding:0;list-style:none}",
    ".remarks li{margin:12px 0;padding:2px 0 2px 14px;border-left:4px solid var(--rule)}",
    ".remarks .trouble{border-color:var(--hot)}",
    ".remarks .trouble b{color:var(--hot)}",
    ".shares{display:flex;height:22px;margin-top:18px;border-radius:5px;overflow:hidden}",
    ".key{display:flex;flex-wrap:wrap;gap:2px 20px;margin:6px 0 0;font-size:14px}",
    ".key i{display:inline-block;width:11px;height:11px;margin-right:6px;border-radius:2px}",
    "figure{margin:22px 0}",
    "img{display:block;max-width:100%;height:auto;border:1px solid var(--rule);border-radius:8px}",
    "figcaption{margin-top:6px;font-size:14px}",
    ".table{margin:26px 0;overflow-x:auto}",
    ".table p{margin:4px 0;font-size:13px}",
    ".beside{display:grid;grid-template-columns:repeat(auto-fit,minmax(320px,1fr));gap:0 "
    "36px;margin:-26px 0}",
    "table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}",
    "th,td{padding:4px 10px;border-bottom:1px solid "
    "var(--rule);text-align:right;white-space:nowrap}",
    "th{color:var(--faint);font-size:12px;font-weight:600}",
    ".text{text-align:left;white-space:normal}",
    "td.text{min-width:9em}",
    ".bar{width:24%;background:linear-gradient(to left,#d6e4f5 var(--part),transparent 0) "
    "center/100% 70% no-repeat}",
    ".facts{display:grid;grid-template-columns:repeat(auto-fit,minmax(280px,1fr));gap:0 "
    "36px;font-size:14px}",
    ".facts div{display:flex;justify-content:space-between;padding:4px 0;border-bottom:1px solid "
    "var(--rule)}",
    "footer{margin-top:48px;padding-top:12px;border-top:1px solid var(--rule);font-size:13px}",
    "@page{margin:16mm}",
    "@media print{body{max-width:none;padding:0;zoom:.72}nav{display:none}"
    "figure,li,p,.table{break-inside:avoid}h2,h2+p{break-after:avoid}}",
};

void html_style(FILE *page) {
    fputs("<style>\n", page);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        fprintf(page, "%s\n", rules[i]);
    fputs("</style>\n", page);
}
