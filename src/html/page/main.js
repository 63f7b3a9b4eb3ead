/** @file Starts the page of one result. */
import {App} from './widgets/app.js';
import {Profile} from './data/data.js';
import {start} from './data/start.js';
import {showPage} from './shell.js';

start(sheets => showPage(new App(new Profile(sheets))));
