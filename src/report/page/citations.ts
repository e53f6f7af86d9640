import { list } from "./document.ts";
import { markup, type Content } from "./html.ts";

/** By the form in which a report's text cites them. */
const WORKS = {
  "Bao et al. 2022":
    "Bao, Y., Danwitz, L., Dvorak, F., Fehrler, S., Hornuf, L., Lin, H. Y., & von Helversen, B. (2022). Similarity and consistency in algorithm-guided exploration. CESifo Working Paper.",
  "Betancourt 2017": "Betancourt, M. (2017). A conceptual introduction to Hamiltonian Monte Carlo. arXiv:1701.02434.",
  "Bo et al. 2026":
    "Bo, J. Y., Mok, L., & Anderson, A. (2026). Language models exhibit inconsistent biases towards algorithmic agents and human experts.",
  "Hoffman and Gelman 2014":
    "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn sampler: Adaptively setting path lengths in Hamiltonian Monte Carlo. Journal of Machine Learning Research, 15, 1593–1623.",
  "Kucukelbir et al. 2017":
    "Kucukelbir, A., Tran, D., Ranganath, R., Gelman, A., & Blei, D. M. (2017). Automatic differentiation variational inference. Journal of Machine Learning Research, 18(14), 1–45.",
  "Vehtari et al. 2017":
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using leave-one-out cross-validation and WAIC. Statistics and Computing, 27, 1413–1432.",
  "Vehtari et al. 2021":
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). Rank-normalization, folding, and localization: An improved R-hat for assessing convergence of MCMC. Bayesian Analysis, 16(2), 667–718.",
  "Vehtari et al. 2024":
    "Vehtari, A., Simpson, D., Gelman, A., Yao, Y., & Gabry, J. (2024). Pareto smoothed importance sampling. Journal of Machine Learning Research, 25(72), 1–58.",
  "Yao et al. 2018":
    "Yao, Y., Vehtari, A., Simpson, D., & Gelman, A. (2018). Using stacking to average Bayesian predictive distributions. Bayesian Analysis, 13(3), 917–1007.",
};

/** A paragraph, then the works that it cites. */
export function withCitations(text: string): Content {
  const cited = Object.entries(WORKS).flatMap(([short, full]) => (text.includes(short) ? full : []));
  return markup`<p>${text}</p><div class="quiet">${list(cited)}</div>`;
}
