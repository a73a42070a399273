/** `import text from './file?raw'` bundles a file as a string, to be parsed only when it is needed. */
declare module '*?raw' {
  const text: string;
  export default text;
}
