export const sentence = (id, text, suggestions = []) => {
  const offset = (unit) => [...text.slice(0, unit)].length;
  const words = [...text.matchAll(/\p{sc=Han}|[^\s\p{sc=Han}]+/gu)];
  const tokens = words.map(({ 0: word, index }) => [offset(index), offset(index + word.length)]);
  const rest = { blind: false, alternatives: [], rivals: [], missing_labels: [], annotation: null, flag: null };
  return { id, text, start: 0, tokens, suggestions, ...rest };
};
