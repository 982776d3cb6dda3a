// Un mouvement que le lecteur lance, et que son geste suivant interrompt.

/** @param {() => void} draw */
export function motion(draw) {
  let request = 0;
  return {
    get running() {
      return request > 0;
    },
    stop() {
      cancelAnimationFrame(request);
      request = 0;
    },
    /** Fait un pas par image, tant que `step` en demande un autre. @param {() => boolean} step */
    start(step) {
      const instant = matchMedia("(prefers-reduced-motion: reduce)").matches;
      const tick = () => {
        let again = step();
        if (instant) while (again) again = step();
        request = again ? requestAnimationFrame(tick) : 0;
        draw();
      };
      this.stop();
      tick();
    },
  };
}
