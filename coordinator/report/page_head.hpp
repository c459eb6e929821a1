#pragma once

#include <string_view>

namespace counterchain::report {

inline constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 76rem; margin: 1.2rem auto 2rem; padding: 0 1.2rem }
h1 { margin: 0; font-size: 1.7rem; line-height: 1.3 }
h1 + p { margin: .4rem 0 .8rem; max-width: none }
h2 { margin-top: 2.4rem; border-bottom: 1px solid #d5dae1 }
h3 { margin: 1.2rem 0 .4rem; font-size: 1.05rem }
p { max-width: 52rem }
p, .card, .network { overflow-wrap: anywhere }
a { color: #0b5cad }
b { text-align: center; font-size: .8rem; border-radius: .3rem; padding: .1rem 0;
    background: #e9ecf0 }
.good { background: #dcf2e3; color: #12572c }
.bad { background: #fbe3dc; color: #8c2410 }
.confirmed { background: #a9dfba; color: #12572c }
.conditional { background: #e6f4dc; color: #3d5a14 }
.refuted { background: #f6bfb2; color: #7a1d0b }
.inconclusive { background: #fcefb0; color: #634d00 }
.fitted { background: #ccd2da }
.finding { display: flex; gap: .7rem; align-items: baseline; margin: .35rem 0; max-width: 66rem }
.finding b { flex: 0 0 7.2rem }
.card { margin: 0; padding: .4rem 0; border-bottom: 1px solid #e4e7ec; font-size: .88rem;
        line-height: 1.4 }
.card > div { flex: 1 }
.card strong { font-size: .95rem; font-weight: 600 }
.card dl { display: grid; grid-template-columns: minmax(3.6rem, max-content) minmax(50%, 1fr);
           gap: 0 .6rem; margin: 0 }
.card dd { margin: 0 }
.card summary { font-weight: 400; font-size: .8rem; margin: 0 }
dt, .card summary, .network figcaption { color: #586374 }
.table { overflow-x: auto; margin: 1.2rem 0 }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums }
.title, summary { font-weight: 600; margin-bottom: .3rem }
summary { cursor: pointer }
th, td { padding: .25rem .6rem; text-align: left; vertical-align: top;
         border-bottom: 1px solid #e4e7ec }
th, th[class] { background: #f3f5f8; color: inherit; vertical-align: bottom }
.number { text-align: right }
td[class] { white-space: nowrap }
.files { font-size: .8rem }
.files a { margin-right: .4rem }
figure { display: inline-block; vertical-align: top; margin: .5rem .5rem .5rem 0; max-width: 100% }
.plot { width: 37rem }
.plot img { display: block; width: 100% }
.plot .files { text-align: right }
.gallery img { width: 16rem; image-rendering: pixelated; border: 1px solid #d5dae1 }
.gallery figcaption { font-size: .88rem; max-width: 16rem }
.opening { display: flex; flex-wrap: wrap; gap: 0 2rem }
.opening > div { flex: 1 1 26rem; min-width: 0; max-width: 46rem }
.opening .plot { width: 100%; margin: 0 }
.opening .plot img { max-height: 29rem; object-fit: contain }
.network { display: flex; flex-direction: column; align-items: center; max-width: 46rem;
           margin: 0 0 .7rem; font-size: .82rem; line-height: 1.35; text-align: center }
.coordinator, .switch, .nodes span { position: relative; border: 1px solid #586374;
                                     border-radius: .25rem; padding: .15rem .6rem }
.coordinator, .nodes span { background: #e3eefa }
.switch, .nodes { box-sizing: border-box; width: 90%; margin-top: .7rem }
.switch { background: #f3f5f8 }
.nodes { display: flex; justify-content: space-around; margin-bottom: .2rem }
.switch::before, .nodes span::before { content: ""; position: absolute; left: 50%; bottom: 100%;
                                       height: .75rem; border-left: 1px solid #586374 }
.scores { max-width: 46rem; font-size: .88rem; line-height: 1.35 }
.scores a { display: block; margin-top: .3rem; white-space: nowrap; overflow: hidden;
            text-overflow: ellipsis }
.bar { display: flex; gap: 2px }
.bar b { flex-basis: 0; border-radius: .15rem }
.legend { display: flex; flex-wrap: wrap; gap: .3rem; margin-top: .6rem }
.legend b { padding: .1rem .4rem; font-weight: 400 }
nav { margin-top: 1.5rem }
nav a { margin-right: 1rem; display: inline-block }
footer { margin-top: 2rem; font-size: .88rem }
</style>
)";

}  // namespace counterchain::report
