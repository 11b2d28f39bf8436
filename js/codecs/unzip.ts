export { unzipSync as unzip } from 'fflate';
