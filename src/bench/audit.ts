// A model-labelled audit compared each key of Earth-Bench (commit 5df54a9) with the result of the expert's trajectory.

const BOTH_CONTRADICTED = [15, 37, 42, 45, 47, 70, 78, 81, 91, 100, 111];
const FOLLOWS_A_WRONG_STEP = [108];
const NO_OPTIONS = [163, 173];
const SCORING_KEY_NULL = [164];
const SCORING_KEY_CONTRADICTED = [
  9, 110, 132, 204, 206, 207, 212, 214, 216, 217, 221, 226, 230, 237, 238, 239, 247, 248,
];
const QUESTION_KEY_CONTRADICTED = [107, 143, 211, 213, 227, 232, 234, 240, 241, 246];

const IN_BOTH = [...BOTH_CONTRADICTED, ...FOLLOWS_A_WRONG_STEP, ...NO_OPTIONS];

/** The two files key 29 questions differently, so each has its own list. */
export const DOUBTED_KEYS = {
  scoringFile: [...IN_BOTH, ...SCORING_KEY_NULL, ...SCORING_KEY_CONTRADICTED],
  questionFile: [...IN_BOTH, ...QUESTION_KEY_CONTRADICTED],
};
