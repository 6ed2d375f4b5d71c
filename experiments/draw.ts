import { init } from 'echarts';
import type { Chart, Line } from './scenario.ts';

const [WIDTH, HEIGHT] = [900, 360];
/** Okabe and Ito's, which stay apart for colour-blind readers. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00'];
const DASHES = ['solid', 'dashed', 'dotted', 'dashed', 'dotted'];

/** As SVG, with a dot where each run ended. Over time, a count holds until the next point; over rows, it grows between them. */
export function drawChart({ title, xLabel, yLabel, xMax, lines }: Chart): string {
  const chart = init(null, null, { renderer: 'svg', ssr: true, width: WIDTH, height: HEIGHT });
  const axis = { type: 'value', nameLocation: 'middle', splitLine: { lineStyle: { color: '#eee' } } };
  chart.setOption({
    animation: false,
    backgroundColor: '#fff',
    color: COLOURS,
    title: { text: title, left: 85, top: 12, textStyle: { fontSize: 15 } },
    legend: { orient: 'vertical', left: WIDTH - 295, top: 56, itemWidth: 30, itemStyle: { opacity: 0 } },
    grid: { left: 90, right: 330, top: 56, bottom: 52 },
    xAxis: { ...axis, name: xLabel, nameGap: 30, max: xMax },
    yAxis: { ...axis, name: yLabel, nameGap: 70 },
    series: lines.map(({ label, points }, i) => ({
      type: 'line',
      name: label,
      data: visible(points, xMax),
      step: xLabel === 'Seconds' && 'end',
      showSymbol: false,
      markPoint: { symbol: 'circle', symbolSize: 9, data: [{ coord: points[points.length - 1] }] },
      lineStyle: { width: i === 0 ? 3.5 : 2, type: DASHES[i] },
    })),
  });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return `${svg}\n`;
}

/** The last point in each column of pixels. */
function visible(points: Line['points'], xMax = points[points.length - 1][0]): Line['points'] {
  const column = ([x]: Line['points'][number]): number => Math.ceil((x / xMax) * WIDTH);
  const shown = points.filter((point) => column(point) <= WIDTH);
  return [...new Map(shown.map((point) => [column(point), point])).values()];
}
